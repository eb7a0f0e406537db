#pragma once

#include "advise/advice.h"
#include "ui/state/tuner.h"
#include "ui/widgets/view.h"

class QAbstractButton;
class QLabel;
class QScrollArea;

namespace weir::ui {

/// The changes that would make the model fit, or fit better. Each is compiled in the background while this is on show.
class AdviceView : public View {
public:
    explicit AdviceView(Tuner& tuner);

    /// What is listed. It may be unfinished, or for earlier settings.
    [[nodiscard]] const advise::Advice& advice() const { return m_advice; }

protected:
    void showCompilation() override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] bool isListCurrent() const;
    void follow();
    void search();
    void stopOrResume();
    void list(advise::Advice advice);
    void showStatus();

    Tuner& m_tuner;
    QLabel* m_title;
    QLabel* m_status;
    QAbstractButton* m_stop;
    QScrollArea* m_scroller;
    advise::Advice m_advice;
    std::optional<Tuning> m_searchedFor; ///< From when a search starts. It stays if that ends, or the user stops it.
    bool m_isFinished = false;
    bool m_isListDark = false;
    QTimer m_pause;
    Job m_job;
};

} // namespace weir::ui
