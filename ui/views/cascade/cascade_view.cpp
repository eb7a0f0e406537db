#include "ui/views/cascade/cascade_view.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/cascade/diagram_widget.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/legend.h"
#include "ui/widgets/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QSlider>
#include <QToolButton>

namespace weir::ui {
namespace {

std::vector<Legend::Entry> slotLegend()
{
    using enum analyse::SlotState;
    std::vector<Legend::Entry> entries;
    for (const auto& entry :
         {std::pair{"written", Writing}, {"read", Reading}, {"kept", Kept}, {"dead", Dead}, {"empty", Empty}}) {
        entries.push_back({entry.first, [state = entry.second](QPainter& painter, const QRect& swatch) {
                               paintSlot(painter, swatch, state, colours().rolling);
                           }});
    }
    return entries;
}

CascadeId nearestCascade(const analyse::Analysis& analysis, int step)
{
    const auto distanceTo = [step](const analyse::Cascade& cascade) {
        return std::max({0, cascade.steps.begin - step, step + 1 - cascade.steps.end});
    };
    const auto nearest = std::min_element(analysis.cascades.begin(), analysis.cascades.end(),
                                          [&](const auto& a, const auto& b) { return distanceTo(a) < distanceTo(b); });
    return CascadeId{static_cast<int>(nearest - analysis.cascades.begin())};
}

QString whyNoCascade(const Compilation* compilation)
{
    if (compilation == nullptr) {
        return "Cascades appear once the model is compiled.";
    }
    const bool couldHave =
        !compilation->isInspection && compilation->chosen > 0 && compilation->frontier.front().cascades > 0;
    return QString("This schedule has no cascades: each layer runs whole, one after another.") +
           (couldHave ? "\nLower the SRAM limit, or choose Size, to see layers run a few rows at a time." : "");
}

} // namespace

CascadeView::CascadeView(Workspace& workspace)
    : View(workspace), m_chooser(choiceBox("Cascade", {})), m_scrubber(new QSlider(Qt::Horizontal)),
      m_legend(new Legend), m_summary(plainLabel()), m_scroller(new QScrollArea),
      m_diagram(new DiagramWidget(workspace))
{
    m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_scrubber->setAccessibleName("Step of the cascade");
    m_scrubber->setFocusPolicy(Qt::TabFocus);
    m_scrubber->setMinimumWidth(60);

    m_summary->setContentsMargins(8, 3, 8, 1);
    m_summary->setBackgroundRole(QPalette::Base);
    m_summary->setAutoFillBackground(true);
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_scroller->setWidget(m_diagram);
    m_scroller->setWidgetResizable(true);
    m_scroller->setFrameShape(QFrame::NoFrame);
    m_scroller->setAccessibleName("Cascade diagram");
    QComboBox* speed = choiceBox("Steps a second", {"1/s", "4/s", "15/s", "60/s"});
    speed->setCurrentIndex(1);
    addPlayback();

    QBoxLayout* bar = layOutView(*this, m_scroller);
    static_cast<QBoxLayout*>(layout())->insertWidget(1, m_summary);
    bar->addWidget(m_chooser);
    for (QAction* action : m_playback) {
        bar->addWidget(toolButtonFor(action));
    }
    bar->addWidget(m_scrubber, 1);
    bar->addWidget(speed);
    bar->addSpacing(8);
    bar->addWidget(m_legend);

    connect(m_chooser, &QComboBox::activated, this, [this](int index) { selection().select(CascadeId{index}); });
    connect(m_scrubber, &QSlider::valueChanged, this, [this](int step) { selection().setCursor(step + 0.5); });
    connect(speed, &QComboBox::currentTextChanged, this,
            [this](const QString& text) { selection().setStepsPerSecond(text.section('/', 0, 0).toDouble()); });
}

void CascadeView::addPlayback()
{
    QAction* back = makeAction(this, "Previous step", ",", "skip-start-fill");
    QAction* toggle = makeAction(this, "Play or pause", "Space", "play-fill");
    QAction* on = makeAction(this, "Next step", ".", "skip-end-fill");
    m_playback = {back, toggle, on};
    for (QAction* action : {back, on}) {
        connect(action, &QAction::triggered, this, [this, steps = action == on ? 1 : -1] {
            selection().setPlaying(false);
            selection().stepBy(steps);
        });
    }
    connect(toggle, &QAction::triggered, this, &CascadeView::play);
    connect(&selection(), &Selection::playingChanged, toggle,
            [toggle](bool playing) { toggle->setIcon(themedIcon(playing ? "pause-fill" : "play-fill")); });
}

void CascadeView::play()
{
    if (isVisible() && exists(shownCascade()) && !selection().isPlaying()) {
        const Range steps = document().compilation()->analysis.cascades[shownCascade()].steps;
        if (!steps.contains(selection().currentStep())) {
            selection().setCursor(steps.begin + 0.5);
        }
    }
    selection().setPlaying(!selection().isPlaying());
}

CascadeId CascadeView::shownCascade() const
{
    return m_diagram->diagram() ? m_diagram->diagram()->cascade() : none<CascadeId>;
}

void CascadeView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    m_chooser->clear();
    m_legend->setEntries(slotLegend());
    m_diagram->setDiagram({}, whyNoCascade(compilation.get()));
    m_shownStep = analyse::noStep;
    const bool hasCascades = compilation && !compilation->analysis.cascades.empty();
    m_chooser->parentWidget()->setVisible(hasCascades);
    m_summary->setVisible(hasCascades);
    if (hasCascades) {
        for (const analyse::Cascade& cascade : compilation->analysis.cascades) {
            m_chooser->addItem(qString(cascade.name) + "  " + layerSpanText(cascade));
        }
        showCascade(nearestCascade(compilation->analysis, selection().currentStep()));
    }
}

void CascadeView::showCascade(CascadeId id)
{
    if (!exists(id) || id == shownCascade()) {
        return;
    }
    const analyse::Analysis& analysis = document().compilation()->analysis;
    const analyse::Cascade& cascade = analysis.cascades[id];
    m_diagram->setDiagram(CascadeDiagram(document().compilation(), id), {});
    m_chooser->setCurrentIndex(indexOf(id));
    const QString summary = (cascadeGainText(analysis, cascade) + ' ' + cascadeEndText(cascade)).trimmed();
    m_summaryText = summary.isEmpty() ? "Inferred from the addresses in the file." : summary;
    m_summary->setToolTip(plainToolTip(m_summaryText));
    const QSignalBlocker blocker(m_scrubber);
    m_scrubber->setRange(cascade.steps.begin, cascade.steps.end - 1);
    followCursor();
}

/// Outside the cascade all its rows are empty or dead, so the picture then stays at the step that it has.
void CascadeView::followCursor()
{
    const int step = selection().currentStep();
    m_hasCursor = document().compilation()->analysis.cascades[shownCascade()].steps.contains(step);
    if (m_hasCursor) {
        m_diagram->showStep(step);
    }
    const QSignalBlocker blocker(m_scrubber);
    m_scrubber->setValue(m_diagram->diagram()->step());
    fitSummary();
}

/// On one line, since the diagram needs the height.
void CascadeView::fitSummary()
{
    const QString aside = m_hasCursor || !m_diagram->diagram()
                              ? ""
                              : QString("Step %1; the cursor is elsewhere. ").arg(m_diagram->diagram()->step());
    m_summary->setText(fontMetrics().elidedText(aside + m_summaryText, Qt::ElideRight, width() - 16));
}

void CascadeView::resizeEvent(QResizeEvent* /*event*/)
{
    fitSummary();
}

void CascadeView::scrollTo(BufferId buffer)
{
    if (m_diagram->diagram()->hasColumn(buffer)) {
        m_scroller->ensureVisible(m_diagram->diagram()->boxOf({buffer, {}}).left(), 0, 140, 0);
    }
}

void CascadeView::showSelection()
{
    showCascade(selection().selected().cascade());
    m_diagram->update();
}

void CascadeView::showHover()
{
    m_diagram->update();
}

void CascadeView::showCursor()
{
    const int step = selection().currentStep();
    if (step == analyse::noStep || std::exchange(m_shownStep, step) == step) {
        return;
    }
    showCascade(document().compilation()->analysis.steps[step].cascade);
    if (exists(shownCascade())) {
        followCursor();
    }
    // While it plays, following every step would shake the picture.
    if (const analyse::Step& now = document().compilation()->analysis.steps[step];
        exists(now.cascade) && !selection().isPlaying()) {
        scrollTo(now.note.output.buffer);
    }
}

} // namespace weir::ui
