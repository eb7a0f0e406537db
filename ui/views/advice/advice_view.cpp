#include "ui/views/advice/advice_view.h"

#include "ui/theme/text.h"
#include "ui/views/advice/option_row.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/flat_button.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QScrollBar>

namespace weir::ui {

AdviceView::AdviceView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner), m_title(plainLabel()), m_status(new ElidedLabel),
      m_stop(new FlatButton(FlatButton::Look::Link)), m_scroller(new QScrollArea)
{
    m_title->setFont(boldFont(1.1));
    m_status->setObjectName("adviceStatus");
    m_status->setForegroundRole(QPalette::PlaceholderText);
    m_status->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_stop->setObjectName("stopAdvice");
    m_scroller->setAccessibleName("Ranked changes");
    m_scroller->setFrameShape(QFrame::NoFrame);
    m_scroller->setWidgetResizable(true);
    m_scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroller->setBackgroundRole(QPalette::Base);
    QBoxLayout* bar = layOutView(*this, m_scroller);
    bar->setContentsMargins(10, 4, 10, 5);
    bar->addStrut(m_stop->sizeHint().height());
    bar->addWidget(m_title);
    bar->addWidget(m_status, 1);
    bar->addWidget(m_stop);

    // A key that is held down changes the settings faster than a search could start.
    m_pause.setSingleShot(true);
    m_pause.setInterval(120);
    connect(&m_pause, &QTimer::timeout, this, &AdviceView::search);
    connect(m_stop, &QAbstractButton::clicked, this, &AdviceView::stopOrResume);
    connect(&document(), &Document::tuningChanged, this, &AdviceView::follow);
    connect(&selection(), &Selection::axisChanged, this, &AdviceView::follow);
    connect(&document(), &Document::modelChanged, this, [this] {
        m_job.cancel();
        m_searchedFor.reset();
        list({});
    });
    connect(&m_job, &Job::crashed, this, [this](const QString& message) {
        document().showBug("trying changes", message);
        showStatus();
    });
    workspace().addBusyCheck([this] { return m_pause.isActive() || m_job.isRunning(); });
}

void AdviceView::showCompilation()
{
    if (m_isListDark != colours().isDark) {
        list(m_advice);
    }
    follow();
}

void AdviceView::showEvent(QShowEvent* event)
{
    View::showEvent(event);
    follow();
}

void AdviceView::hideEvent(QHideEvent* /*event*/)
{
    m_pause.stop();
    if (m_job.isRunning()) {
        m_job.cancel();
        m_searchedFor.reset();
    }
}

bool AdviceView::isListCurrent() const
{
    return document().tuning() == Tuning{m_advice.present.target, m_advice.present.settings};
}

/// The document's own compile has the processors first, and so has a drag.
void AdviceView::follow()
{
    if (!isVisible()) {
        return;
    }
    if (m_searchedFor != document().tuning()) {
        m_job.cancel();
        m_searchedFor.reset();
        const bool isAtRest = m_tuner.canTune() && !document().isStale() && !selection().holdsAxes();
        isAtRest ? m_pause.start() : m_pause.stop();
    }
    showStatus();
}

void AdviceView::search()
{
    if (document().isStale() || !m_tuner.canTune()) {
        return;
    }
    m_searchedFor = document().tuning();
    m_isFinished = false;
    m_job.start(
        [compiler = document().compiler(), present = document().compilation(),
         target = document().tuning().target](const Task& task, const advise::AdviceListener& send) {
            return advise::findAdvice(*compiler, *present, target, task, send);
        },
        [this](const advise::Advice& sofar) { list(sofar); },
        [this](const Result<advise::Advice>& advice) {
            m_isFinished = advice.has_value();
            if (!advice) {
                document().showError("No changes could be tried: " + qString(advice.error().message));
            }
            list(advice.value_or(advise::Advice()));
        });
    showStatus();
}

void AdviceView::stopOrResume()
{
    m_job.isRunning() ? m_job.cancel() : search();
    showStatus();
}

void AdviceView::list(advise::Advice advice)
{
    m_advice = std::move(advice);
    m_isListDark = colours().isDark;
    auto* rows = new QWidget;
    auto* column = new QVBoxLayout(rows);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    for (const advise::Option& option : m_advice.options) {
        auto* row = new OptionRow(column->count() + 1, option, m_advice.present);
        connect(row->applyButton(), &QAbstractButton::clicked, this,
                [this, tuning = Tuning{option.target, option.settings}] { document().setTuning(tuning); });
        column->addWidget(row);
    }
    if (m_advice.options.empty() && m_isFinished && m_searchedFor) {
        QLabel* none = plainLabel(m_advice.present.result.fits() ? "No change that Weir knows gains 5% or more."
                                                                 : "No change that Weir knows makes it fit.");
        none->setText(none->text() + "\nIt tries " + (document().isTosa() ? "" : "edits to the model's ends, ") +
                      "memory modes, more SRAM and other NPUs.");
        none->setWordWrap(true);
        none->setAlignment(Qt::AlignCenter);
        none->setForegroundRole(QPalette::PlaceholderText);
        column->addWidget(none, 100);
    }
    column->addStretch(1);
    const int scrolled = isListCurrent() ? m_scroller->verticalScrollBar()->value() : 0;
    m_scroller->setWidget(rows);
    m_scroller->verticalScrollBar()->setValue(scrolled);
    showStatus();
}

void AdviceView::showStatus()
{
    const SharedCompilation& compilation = document().compilation();
    m_title->setText(!compilation                                   ? "What would help"
                     : !compilation->fits                           ? "What would make it fit"
                     : !compilation->runtime.missingKernels.empty() ? "What would make it run"
                                                                    : "What would do better");
    const bool isStopped = m_searchedFor && !m_job.isRunning() && !m_isFinished;
    m_status->setText(!m_tuner.canTune()  ? "A compiled file cannot be changed"
                      : m_job.isRunning() ? "Compiling each change…"
                      : isStopped         ? "Stopped"
                      : m_searchedFor     ? "Every figure is from a compile"
                                          : "");
    m_stop->setText(isStopped ? "Resume" : "Stop");
    m_stop->setVisible(isStopped || m_job.isRunning());
    // An option holds whole settings, so one for earlier settings would undo what has changed since.
    if (QWidget* rows = m_scroller->widget()) {
        rows->setEnabled(isListCurrent());
    }
}

} // namespace weir::ui
