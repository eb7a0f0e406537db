#include "ui/views/timeline/timeline_view.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/legend.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>
#include <QToolTip>

#include <cmath>
#include <numeric>

namespace weir::ui {
namespace {

/// Only what the tracks hold.
std::vector<Legend::Entry> legendOf(const Tracks& tracks)
{
    const analyse::Analysis& analysis = tracks.compilation->analysis;
    std::vector<Legend::Entry> entries;
    const auto add = [&](const QString& label, const QColor& fill, const QBrush& pattern = {}) {
        entries.push_back({label, [=](QPainter& painter, const QRect& swatch) {
                               painter.fillRect(swatch, fill);
                               painter.fillRect(swatch, pattern);
                           }});
    };
    const auto anyBuffer = [&](const auto& isIt) { return std::ranges::any_of(analysis.buffers, isIt); };
    const std::array names = {"input/output", "feature map", "rolling buffer", "weights"};
    for (const analyse::Band band : analyse::allBands) {
        if (anyBuffer([band](const analyse::Buffer& buffer) { return analyse::bandOf(buffer.kind) == band; })) {
            add(names[static_cast<std::size_t>(band)], colourOf(band));
        }
    }
    if (anyBuffer([](const analyse::Buffer& buffer) { return buffer.prefetchedUntil > 0; })) {
        add("prefetched", prefetchColour());
    }
    for (const auto& [finding, label] :
         {std::pair{MeasuredLane::Finding::Slower, "slower than est."}, {MeasuredLane::Finding::Wrong, "went wrong"}}) {
        if (tracks.measured && tracks.measured->has(finding)) {
            add(label, MeasuredLane::colourOf(finding));
        }
    }
    if (tracks.baseline) {
        entries.push_back({"baseline", [](QPainter& painter, const QRect& swatch) {
                               painter.setPen(QPen(colours().text, 1, Qt::DashLine));
                               painter.drawLine(swatch.left(), swatch.center().y(), swatch.right(),
                                                swatch.center().y());
                           }});
    }
    const QColor pale = tint(colours().featureMap, 0.2);
    add("not live", pale);
    if (anyBuffer([](const analyse::Buffer& buffer) { return !buffer.sharesWith.empty(); })) {
        add("shared", pale, QBrush(colours().mutedText, Qt::Dense6Pattern));
    }
    for (const analyse::StallCause cause : analyse::allStallCauses) {
        if (analysis.totals.stalls.of(cause) > 0) {
            add("stall: " + qString(nameOf(cause)), tint(colourOf(cause), 0.2),
                QBrush(colourOf(cause), Qt::BDiagPattern));
        }
    }
    if (analysis.totals.nops > 0) {
        entries.push_back({"NOP", [](QPainter& painter, const QRect& swatch) {
                               const QPoint centre = swatch.center();
                               const int reach = swatch.width() / 2;
                               painter.setRenderHint(QPainter::Antialiasing);
                               painter.setPen(colours().text);
                               painter.drawPolygon(QPolygon({centre + QPoint(0, -reach), centre + QPoint(reach, 0),
                                                             centre + QPoint(0, reach), centre + QPoint(-reach, 0)}));
                           }});
    }
    return entries;
}

} // namespace

TimelineView::TimelineView(Workspace& workspace)
    : View(workspace), m_plot(workspace.selection()), m_legend(new Legend),
      m_axisBox(choiceBox("Along the axis", {"Est. time", "Steps"}))
{
    QWidget* canvas = m_plot.widget();
    canvas->setAccessibleName("Tracks of commands, port load, live SRAM and addresses");
    canvas->setAccessibleDescription("W and S zoom, A and D pan, comma and full stop move the cursor.");
    canvas->setFocusPolicy(Qt::StrongFocus);
    canvas->setMinimumHeight(170);
    canvas->installEventFilter(this);
    setFocusProxy(canvas);

    QAction* in = addNavigation("Zoom in", "W", "zoom-in", [this] { zoom(1 / 1.5, zoomCentre()); });
    QAction* out = addNavigation("Zoom out", "S", "zoom-out", [this] { zoom(1.5, zoomCentre()); });
    addNavigation("Pan left", "A", {}, [this] { pan(-0.15); });
    addNavigation("Pan right", "D", {}, [this] { pan(0.15); });
    addNavigation("Fit the selection", "F", {}, [this] { fit(selection().selected().steps()); });
    QAction* all = addNavigation("Fit all", "Home", "arrows-fullscreen", [this] { selection().setVisibleRange({}); });

    QBoxLayout* bar = layOutView(*this, canvas);
    bar->addWidget(m_legend, 1);
    for (QAction* action : {in, out, all}) {
        bar->addWidget(toolButtonFor(action));
    }
    bar->addWidget(m_axisBox);

    connect(m_axisBox, &QComboBox::currentIndexChanged, this,
            [this](int index) { selection().setAxisMode(static_cast<AxisMode>(index)); });
    connect(&selection(), &Selection::axisChanged, this, &TimelineView::showAxis);
}

TimelineView::~TimelineView()
{
    m_plot.widget()->removeEventFilter(this);
    delete m_plot.widget();
}

QAction* TimelineView::addNavigation(const QString& text, const QString& key, const QString& icon,
                                     const std::function<void()>& act)
{
    QAction* action = makeAction(this, text, key, icon);
    connect(action, &QAction::triggered, this, [this, act] {
        if (m_plot.tracks() != nullptr) {
            act();
        }
    });
    m_navigation << action;
    return action;
}

void TimelineView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    m_plot.setTracks(
        compilation && !compilation->analysis.steps.empty()
            ? std::make_unique<Tracks>(compilation, document().baseline(), selection().axisMode(), measurement())
            : nullptr);
    m_followed = -1;
    showLegend();
}

void TimelineView::showAxis()
{
    m_axisBox->setCurrentIndex(static_cast<int>(selection().axisMode()));
    if (!isVisible()) {
        return;
    }
    if (m_plot.tracks() != nullptr && m_plot.tracks()->mode != selection().axisMode()) {
        showCompilation();
    } else {
        m_plot.redraw();
    }
}

void TimelineView::showLegend()
{
    m_legend->setEntries(m_plot.tracks() != nullptr ? legendOf(*m_plot.tracks()) : std::vector<Legend::Entry>());
}

void TimelineView::showSelection()
{
    m_plot.redrawOverlay();
}

void TimelineView::showHover()
{
    m_plot.redrawOverlay();
}

void TimelineView::showCursor()
{
    if (m_plot.tracks() == nullptr) {
        return;
    }
    const double x = m_plot.tracks()->axis.xOf(selection().cursor());
    const Interval<double> visible = m_plot.visibleRange();
    if (m_gesture == Gesture::None && m_followed != x && m_followed >= 0 && (x < visible.begin || x > visible.end)) {
        setRange({x - visible.size() * 0.2, x + visible.size() * 0.8});
    }
    m_followed = x;
    m_plot.redrawOverlay();
}

QSize TimelineView::pictureSize() const
{
    const QSize legend = m_legend->sizeHint() + QSize(8, 4);
    return m_plot.widget()->size().expandedTo(legend) + QSize(0, legend.height());
}

void TimelineView::paintPicture(QPainter& painter)
{
    m_plot.paintOn(painter);
    m_legend->paintWhole(painter, {8, m_plot.widget()->height() + 2});
}

double TimelineView::xAt(QPoint point) const
{
    return m_plot.tracks()->frame.xAt(point.x());
}

double TimelineView::zoomCentre() const
{
    const Interval<double> visible = m_plot.visibleRange();
    const QWidget* canvas = m_plot.widget();
    const double x = canvas->underMouse() ? xAt(canvas->mapFromGlobal(QCursor::pos()))
                                          : m_plot.tracks()->axis.xOf(selection().cursor());
    return x >= visible.begin && x <= visible.end ? x : std::midpoint(visible.begin, visible.end);
}

void TimelineView::setRange(Interval<double> range)
{
    const double length = m_plot.wholeRange().end;
    if (range.size() >= length) {
        selection().setVisibleRange({});
        return;
    }
    const double begin = std::clamp(range.begin, 0.0, length - range.size());
    selection().setVisibleRange(Interval<double>{begin, begin + range.size()});
}

void TimelineView::zoom(double factor, double centre)
{
    const Interval<double> visible = m_plot.visibleRange();
    const double narrowest = m_plot.wholeRange().end / m_plot.tracks()->axis.stepCount() / 200;
    factor = std::max(factor, narrowest / visible.size());
    setRange({centre - (centre - visible.begin) * factor, centre + (visible.end - centre) * factor});
}

void TimelineView::pan(double share)
{
    const Interval<double> visible = m_plot.visibleRange();
    setRange({visible.begin + visible.size() * share, visible.end + visible.size() * share});
}

void TimelineView::fit(Range steps)
{
    const TimeAxis& axis = m_plot.tracks()->axis;
    const Interval<double> extent = steps.size() == 1 ? axis.sliceOf(steps.begin) : axis.extentOf(steps);
    if (!steps.empty()) {
        const double margin = extent.empty() ? axis.length() / axis.stepCount() : extent.size() * 0.08;
        setRange({extent.begin - margin, extent.end + margin});
    }
}

void TimelineView::onPress(const QMouseEvent& event)
{
    m_pressedAt = event.pos();
    m_pressedX = xAt(m_pressedAt);
    if (m_plot.isOnHeader(m_pressedAt)) {
        onHeaderPress(event);
    } else if (event.button() == Qt::MiddleButton || event.modifiers().testFlag(Qt::ShiftModifier)) {
        m_gesture = Gesture::Pan;
    } else if (event.button() == Qt::LeftButton) {
        const bool onRuler = m_pressedAt.y() < m_plot.tracks()->frame.area.top();
        m_gesture = onRuler ? Gesture::Scrub : Gesture::Click;
        onMove(event);
    }
}

void TimelineView::onHeaderPress(const QMouseEvent& event)
{
    if (event.button() != Qt::LeftButton) {
        return;
    }
    TrackLayout& layout = m_plot.layout();
    const int y = m_plot.layoutY(event.pos().y());
    m_resizedRow = layout.borderAt(y);
    if (m_resizedRow >= 0) {
        m_gesture = Gesture::Resize;
    } else if (const int row = layout.rowAt(y); row >= 0) {
        layout.toggleFold(layout.rows()[row].title);
        m_plot.redraw();
    }
}

void TimelineView::showTrackMenu(QPoint globalPosition)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const TrackLayout::Row& row : m_plot.layout().rows()) {
        QAction* action = menu->addAction(row.title, this, [this, title = row.title] {
            m_plot.layout().toggleFold(title);
            m_plot.redraw();
        });
        action->setCheckable(true);
        action->setChecked(!row.isFolded);
    }
    menu->addSeparator();
    menu->addAction("Reset the tracks", this, [this] {
        m_plot.layout().reset();
        m_plot.redraw();
    });
    menu->popup(globalPosition);
}

void TimelineView::onMove(const QMouseEvent& event)
{
    const TimeAxis& axis = m_plot.tracks()->axis;
    const double x = xAt(event.pos());
    if (m_gesture == Gesture::Click && std::abs(event.pos().x() - m_pressedAt.x()) > 4) {
        m_gesture = Gesture::Measure;
    }
    if (m_gesture == Gesture::None) {
        const bool isOnBorder = m_plot.layout().borderAt(m_plot.layoutY(event.pos().y())) >= 0;
        m_plot.widget()->setCursor(!m_plot.isOnHeader(event.pos()) ? Qt::ArrowCursor
                                   : isOnBorder                    ? Qt::SplitVCursor
                                                                   : Qt::PointingHandCursor);
        selection().hover(m_plot.tracks()->subjectAt(event.pos()));
    } else if (m_gesture == Gesture::Resize) {
        m_plot.layout().moveBorder(m_resizedRow, m_plot.layoutY(event.pos().y()));
        m_plot.redraw();
    } else if (m_gesture == Gesture::Scrub) {
        selection().setPlaying(false);
        selection().setCursor(axis.positionAt(x));
    } else if (m_gesture == Gesture::Pan) {
        pan((m_pressedX - x) / m_plot.visibleRange().size());
    } else if (m_gesture == Gesture::Measure) {
        const auto stepAt = [&axis](double at) { return std::min(axis.stepAt(at), axis.stepCount() - 1); };
        selection().select(Range{stepAt(std::min(x, m_pressedX)), stepAt(std::max(x, m_pressedX)) + 1}, true);
    }
}

void TimelineView::onRelease(const QMouseEvent& event)
{
    if (m_gesture == Gesture::Click) {
        const Subject subject = m_plot.tracks()->subjectAt(event.pos());
        // A click on a buffer or on nothing asks about that moment.
        const bool staysHere = subject.index() == 0 || std::holds_alternative<BufferId>(subject);
        if (staysHere) {
            selection().setCursor(m_plot.tracks()->axis.positionAt(m_pressedX));
        }
        selection().select(subject, staysHere);
    }
    m_gesture = Gesture::None;
}

void TimelineView::onWheel(const QWheelEvent& event)
{
    const QPoint turn = event.angleDelta();
    if (event.modifiers().testFlag(Qt::ControlModifier)) {
        zoom(std::pow(1.3, -turn.y() / 120.0), xAt(event.position().toPoint()));
    } else if (m_plot.isOnHeader(event.position().toPoint())) {
        m_plot.scrollBy(-turn.y() / 3);
    } else {
        pan(-(turn.x() + turn.y()) / 1200.0);
    }
}

void TimelineView::showToolTip(const QHelpEvent& event)
{
    const Tracks& tracks = *m_plot.tracks();
    QString text = describeSubject(*tracks.compilation, tracks.subjectAt(event.pos()));
    const Track* track = tracks.trackAt(event.pos());
    if (track != nullptr && (text.isEmpty() || (tracks.measured && track == &*tracks.measured))) {
        text = track->toolTipAt(event.pos());
    } else if (m_plot.isOnHeader(event.pos())) {
        text = "Click to fold or unfold this track, or drag its lower edge to resize it.";
    }
    QToolTip::showText(event.globalPos(), plainToolTip(text), m_plot.widget());
}

bool TimelineView::eventFilter(QObject* watched, QEvent* event)
{
    if (m_plot.tracks() == nullptr) {
        m_gesture = Gesture::None;
        return false;
    }
    switch (event->type()) {
    case QEvent::MouseButtonPress: onPress(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseMove: onMove(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonRelease: onRelease(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonDblClick:
        if (const auto* click = static_cast<QMouseEvent*>(event); m_plot.isOnHeader(click->pos())) {
            onHeaderPress(*click);
        } else {
            fit(selection().selected().steps());
        }
        return true;
    case QEvent::Wheel: onWheel(*static_cast<QWheelEvent*>(event)); return true;
    case QEvent::ToolTip: showToolTip(*static_cast<QHelpEvent*>(event)); return true;
    case QEvent::Resize: m_plot.redraw(); return true;
    case QEvent::Leave: selection().hover({}); break;
    case QEvent::ContextMenu: {
        const auto* request = static_cast<QContextMenuEvent*>(event);
        const bool byKey = request->reason() == QContextMenuEvent::Keyboard;
        if (byKey ? selection().selected().isEmpty() : m_plot.isOnHeader(request->pos())) {
            showTrackMenu(request->globalPos());
            return true;
        }
        workspace().showMenu(this,
                             byKey ? selection().selected().subject() : m_plot.tracks()->subjectAt(request->pos()),
                             request->globalPos());
        return true;
    }
    default: break;
    }
    return View::eventFilter(watched, event);
}

} // namespace weir::ui
