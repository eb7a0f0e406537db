#pragma once

#include "ui/project/draft.h"
#include "ui/project/project_keeper.h"

#include <QTimer>

namespace weir::ui {

/// Keeps a draft of a window's unsaved tuning for as long as it lives, and offers those that a crash left behind.
class Recovery : public QObject {
public:
    explicit Recovery(MainWindow& window);
    ~Recovery() override;

    /// Asks about each draft in turn. True if one is being restored.
    bool offerDrafts();

private:
    void updateDraft();

    MainWindow& m_window;
    Draft m_draft;
    std::shared_ptr<Draft> m_restored; ///< Kept until this window's own draft has taken its place.
    QTimer m_timer;
    bool m_isRestoredOpen = false;
    bool m_hasWarned = false;
};

} // namespace weir::ui
