#pragma once

#include "ui/state/autosave.h"
#include "ui/window/main_window.h"

#include <QTimer>

namespace weir::ui {

/// Keeps an autosave of a window's unsaved tuning for as long as it lives, and offers those that a crash left behind.
class Recovery : public QObject {
public:
    explicit Recovery(MainWindow& window);
    ~Recovery() override;

    /// Asks about each autosave in turn. True if one is being restored.
    bool offerAutosaves();

private:
    void updateAutosave();

    MainWindow& m_window;
    Autosave m_autosave;
    std::shared_ptr<Autosave> m_restored; ///< Kept until this window's own autosave has taken its place.
    QTimer m_timer;
    bool m_isRestoredOpen = false;
    bool m_hasWarned = false;
};

} // namespace weir::ui
