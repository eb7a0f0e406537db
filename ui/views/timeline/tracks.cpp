#include "ui/views/timeline/tracks.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QPainter>
#include <QPainterPath>

namespace weir::ui {
namespace {

/// From a wait to the kernel or transfer that it waits for.
void paintCause(QPainter& painter, const Tracks& tracks, int wait)
{
    const analyse::Analysis& analysis = tracks.compilation->analysis;
    const auto boxOf = [&](int step) {
        const auto lane = static_cast<std::size_t>(Lane::kindOf(analysis, analysis.steps[step]));
        return tracks.lanes[lane].boxOf(tracks.axis.sliceOf(step));
    };
    const QRect cause = boxOf(analysis.steps[wait].cause);
    const QPointF from = boxOf(wait).center();
    const QPointF to = cause.center();
    const double down = to.y() > from.y() ? 1 : -1;
    QPainterPath path(from);
    path.quadTo({to.x(), from.y()}, to - QPointF(0, 5 * down));

    drawOutline(painter, cause, false);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(path, QPen(colours().background, 3.5));
    painter.strokePath(path, QPen(colours().text, 1.5));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours().text);
    painter.drawEllipse(from, 2.5, 2.5);
    painter.drawPolygon(QPolygonF({to, to + QPointF(-4, -7 * down), to + QPointF(4, -7 * down)}));
    painter.restore();
}

} // namespace

Tracks::Tracks(SharedCompilation current, SharedCompilation other, AxisMode axisMode)
    : compilation(std::move(current)), mode(axisMode), axis(compilation->analysis, mode)
{
    if (other && !other->analysis.steps.empty()) {
        baseline.emplace(std::move(other), mode);
        // Only times can be laid over each other as they are.
        if (mode == AxisMode::Steps || compilation->analysis.cycles == 0 ||
            baseline->compilation->analysis.cycles == 0) {
            baseline->stretch = baseline->axis.length() / axis.length();
        }
    }
    for (const LaneKind kind : {LaneKind::Cascades, LaneKind::Kernels, LaneKind::Dmas, LaneKind::Cpu}) {
        all.push_back(&lanes.emplace_back(*compilation, axis, kind));
    }
    for (const analyse::MemoryUse& memory : compilation->analysis.memories) {
        const int index = static_cast<int>(profiles.size());
        const MemoryProfile& profile = profiles.emplace_back(compilation->analysis, memory);
        all.push_back(
            &charts.emplace_back(*compilation, axis, profile, index, index == 0 && baseline ? &*baseline : nullptr));
        all.push_back(&maps.emplace_back(*compilation, axis, profile));
    }
}

double Tracks::length() const
{
    return std::max(axis.length(), baseline ? baseline->axis.length() / baseline->stretch : 0);
}

Subject Tracks::subjectAt(QPoint point) const
{
    for (const Track* track : all) {
        if (track->viewport().area.contains(point)) {
            return track->subjectAt(point);
        }
    }
    return {};
}

void Tracks::paintOverlay(QPainter& painter, const Selection& selection) const
{
    const analyse::Analysis& analysis = compilation->analysis;
    const Viewport& viewport = lanes.front().viewport();
    const QRect whole = viewport.area | all.back()->viewport().area;
    const QRect ruler(whole.left(), 0, whole.width(), whole.top());
    for (const Track* track : all) {
        painter.setClipRect(track->viewport().area.adjusted(-1, -1, 1, 1));
        track->paintHighlight(painter, selection.hovered(), false);
        track->paintHighlight(painter, selection.selected(), true);
    }
    painter.setClipRect(whole | ruler);
    if (const auto* ref = selection.selected().as<StepRef>();
        ref && analysis.steps[ref->step].cause != analyse::noStep) {
        paintCause(painter, *this, ref->step);
    }

    QRect chip;
    const QPoint cursor(viewport.pixelOf(axis.xOf(selection.cursor())), ruler.center().y());
    if (cursor.x() >= whole.left() && cursor.x() <= whole.right() + 1) {
        painter.fillRect(std::min(cursor.x(), whole.right()), cursor.y(), 1, whole.bottom() - cursor.y(),
                         colours().text);
        if (selection.selected().as<Range>() == nullptr) {
            chip = drawChip(painter, cursor, Qt::AlignCenter, ruler, axis.labelOf(selection.cursor()), colours().text,
                            colours().background);
        }
    }
    if (const auto* range = selection.selected().as<Range>()) {
        const Interval<double> extent = axis.extentOf(*range);
        const QRect band(QPoint(viewport.pixelOf(extent.begin), whole.top()),
                         QPoint(viewport.pixelOf(extent.end), whole.bottom()));
        QColor glass = colours().text;
        glass.setAlphaF(0.12F);
        painter.fillRect(band, glass);
        drawOutline(painter, band.adjusted(0, -1, 0, 2), false);
        const Cycles cycles = analysis.steps[range->end - 1].span.end - analysis.steps[range->begin].span.begin;
        chip = drawChip(painter, {band.center().x(), cursor.y()}, Qt::AlignCenter, ruler,
                        timeText(analysis, cycles) + " · " + countOf(range->size(), "step"), colours().text,
                        colours().background);
    }
    painter.setClipping(false);
    painter.setPen(colours().mutedText);
    for (const TimeAxis::Tick& tick : ticksIn(viewport.range, whole.width())) {
        QRect box(0, 0, painter.fontMetrics().horizontalAdvance(tick.label) + 6, ruler.height() - 2);
        box.moveLeft(std::min(viewport.pixelOf(tick.x) - box.width() / 2, whole.right() + 10 - box.width()));
        if (!box.intersects(chip)) {
            painter.drawText(box, Qt::AlignCenter, tick.label);
        }
    }
}

} // namespace weir::ui
