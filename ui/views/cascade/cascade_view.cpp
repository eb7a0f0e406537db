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
#include <QListWidget>
#include <QPainter>
#include <QScrollArea>
#include <QScrollBar>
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

QLabel* wrappingLabel()
{
    QLabel* label = plainLabel();
    label->setWordWrap(true);
    label->setContentsMargins(10, 5, 10, 5);
    label->setBackgroundRole(QPalette::Base);
    label->setAutoFillBackground(true);
    return label;
}

QListWidgetItem* itemFor(const analyse::Analysis& analysis, const analyse::Cascade& cascade, int lineHeight)
{
    auto* item = new QListWidgetItem(qString(cascade.name) + "   " + layerSpanText(cascade) + '\n' +
                                     (cascade.bytesSaved > 0 ? "saves up to " + bytesText(cascade.bytesSaved)
                                                             : countOf(std::ssize(cascade.layers), "layer")));
    item->setToolTip(plainToolTip(cascadeGainText(analysis, cascade)));
    item->setSizeHint({0, 2 * lineHeight + 12});
    return item;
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
    : View(workspace), m_list(new QListWidget), m_scrubber(new QSlider(Qt::Horizontal)), m_legend(new Legend),
      m_summary(wrappingLabel()), m_notes(wrappingLabel()), m_position(plainLabel()), m_scroller(new QScrollArea),
      m_diagram(new DiagramWidget(workspace))
{
    m_list->setAccessibleName("Cascades");
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setUniformItemSizes(true);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setFixedWidth(fontMetrics().horizontalAdvance("saves up to 000.0 KiB") + 28);
    m_list->viewport()->setBackgroundRole(QPalette::AlternateBase);
    // Holding the focus after a click would swallow the window's keys.
    m_list->setFocusPolicy(Qt::TabFocus);
    m_scrubber->setAccessibleName("Step of the cascade");
    m_scrubber->setFocusPolicy(Qt::TabFocus);
    m_scrubber->setMinimumWidth(60);
    m_position->setFixedWidth(fontMetrics().horizontalAdvance("Step 0000 of 0000"));
    m_notes->setForegroundRole(QPalette::PlaceholderText);
    m_scroller->setWidget(m_diagram);
    m_scroller->setWidgetResizable(true);
    m_scroller->setFrameShape(QFrame::NoFrame);
    m_scroller->setAccessibleName("Cascade diagram");
    addPlayback();
    layOut();

    const auto choose = [this] {
        if (m_list->currentRow() >= 0) {
            selection().select(CascadeId{m_list->currentRow()});
        }
    };
    connect(m_list, &QListWidget::itemSelectionChanged, this, choose);
    connect(m_list, &QListWidget::itemClicked, this, choose);
    connect(m_scrubber, &QSlider::valueChanged, this, [this](int step) { selection().setCursor(step + 0.5); });
}

void CascadeView::layOut()
{
    QComboBox* speed = choiceBox("Steps a second", {"1/s", "4/s", "15/s", "60/s"});
    speed->setCurrentIndex(1);
    connect(speed, &QComboBox::currentTextChanged, this,
            [this](const QString& text) { selection().setStepsPerSecond(text.section('/', 0, 0).toDouble()); });

    auto* pane = new QWidget;
    QBoxLayout* bar = layOutView(*pane, m_scroller);
    m_controls = bar->parentWidget();
    static_cast<QBoxLayout*>(pane->layout())->insertWidget(1, m_summary);
    pane->layout()->addWidget(m_notes);
    for (QAction* action : m_playback) {
        bar->addWidget(toolButtonFor(action));
    }
    bar->addWidget(speed);
    bar->addWidget(m_scrubber, 1);
    bar->addWidget(m_position);
    bar->addWidget(m_legend);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(1);
    row->addWidget(m_list);
    row->addWidget(pane, 1);
}

QSize CascadeView::pictureSize() const
{
    const int notes = m_notes->isVisible() ? m_notes->height() : 0;
    return exists(shownCascade()) ? m_diagram->size().expandedTo(m_summary->size()) +
                                        QSize(0, m_summary->height() + notes + m_legend->sizeHint().height() + 4)
                                  : m_diagram->size();
}

void CascadeView::paintPicture(QPainter& painter)
{
    for (QWidget* part : std::initializer_list<QWidget*>{m_summary, m_diagram, m_notes}) {
        if (part->isVisible()) {
            part->render(&painter);
            painter.translate(0, part->height());
        }
    }
    m_legend->paintWhole(painter, {10, 0});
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
    const QSignalBlocker blocker(m_list);
    m_list->clear();
    m_legend->setEntries(slotLegend());
    m_diagram->setDiagram({}, whyNoCascade(compilation.get()));
    m_shownStep = analyse::noStep;
    const bool hasCascades = compilation && !compilation->analysis.cascades.empty();
    for (QWidget* part : std::initializer_list<QWidget*>{m_list, m_controls, m_summary}) {
        part->setVisible(hasCascades);
    }
    if (!hasCascades) {
        m_notes->hide();
        return;
    }
    for (const analyse::Cascade& cascade : compilation->analysis.cascades) {
        m_list->addItem(itemFor(compilation->analysis, cascade, fontMetrics().height()));
    }
    const CascadeId selected = selection().selected().cascade();
    showCascade(exists(selected) ? selected : CascadeId{0});
}

void CascadeView::showCascade(CascadeId id)
{
    constexpr int mostNotes = 3;
    if (!exists(id) || id == shownCascade()) {
        return;
    }
    const analyse::Analysis& analysis = document().compilation()->analysis;
    const analyse::Cascade& cascade = analysis.cascades[id];
    m_diagram->setDiagram(CascadeDiagram(document().compilation(), id), {});
    const QString summary = (cascadeGainText(analysis, cascade) + ' ' + cascadeEndText(cascade)).trimmed();
    m_summary->setText(qString(cascade.name) + ": " +
                       (summary.isEmpty() ? "Inferred from the addresses in the file." : summary));
    const QStringList& notes = m_diagram->diagram()->notes();
    m_notes->setText(
        notes.mid(0, mostNotes).join('\n') +
        (notes.size() > mostNotes ? QString(" Hover for %1 more.").arg(notes.size() - mostNotes) : QString()));
    m_notes->setToolTip(plainToolTip(notes.join('\n')));
    m_notes->setVisible(!notes.isEmpty());
    const QSignalBlocker listBlocker(m_list);
    const QSignalBlocker scrubberBlocker(m_scrubber);
    m_list->setCurrentRow(indexOf(id));
    m_scrubber->setRange(cascade.steps.begin, cascade.steps.end - 1);
    followCursor();
}

/// Outside the cascade all its rows are empty or dead, so the picture then stays at the step that it has.
void CascadeView::followCursor()
{
    const Range steps = document().compilation()->analysis.cascades[shownCascade()].steps;
    if (steps.contains(selection().currentStep())) {
        m_diagram->showStep(selection().currentStep());
    }
    const int shown = m_diagram->diagram()->step();
    const QSignalBlocker blocker(m_scrubber);
    m_scrubber->setValue(shown);
    m_position->setText(QString("Step %1 of %2").arg(shown - steps.begin + 1).arg(steps.size()));
}

void CascadeView::scrollTo(BufferId buffer)
{
    if (m_diagram->diagram()->hasColumn(buffer)) {
        m_scroller->ensureVisible(m_diagram->diagram()->boxOf({buffer, {}}).left(),
                                  m_scroller->verticalScrollBar()->value(), 140, 0);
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
