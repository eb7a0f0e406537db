#include "ui/views/timeline/tracks.h"

#include "analyse/queries.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QPainter>
#include <QPainterPath>

namespace weir::ui {
namespace {

/// From a wait or a stall to the kernel or transfer that it waits for.
void paintCause(QPainter& painter, const Tracks& tracks, int waiting)
{
    const analyse::Analysis& analysis = tracks.compilation->analysis;
    const auto laneOf = [&](int step) -> const Lane& {
        return tracks.lanes[static_cast<std::size_t>(Lane::kindOf(analysis, analysis.steps[step]))];
    };
    int culprit = analysis.steps[waiting].cause;
    const Lane* heldUp = &laneOf(waiting);
    Interval<double> gap = tracks.axis.sliceOf(waiting);
    for (const analyse::Stall& stall : analyse::stallsOf(analysis, {waiting, waiting + 1})) {
        if (culprit == analyse::noStep && stall.transfer != analyse::noStep) {
            culprit = stall.transfer;
            heldUp = &tracks.lanes[static_cast<std::size_t>(LaneKind::Kernels)];
            gap = tracks.axis.extentOf(waiting, stall.time);
        }
    }
    if (culprit == analyse::noStep || heldUp->viewport().area.isEmpty() || laneOf(culprit).viewport().area.isEmpty()) {
        return;
    }
    const QRect cause = laneOf(culprit).boxOf(tracks.axis.sliceOf(culprit));
    const QPointF from = heldUp->boxOf(gap).center();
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

void addPortTracks(Tracks& tracks)
{
    const Target& target = tracks.compilation->settings.target;
    const std::array<double, 2>& moved = tracks.compilation->analysis.totals.portBytes;
    const bool areAlike =
        moved[0] > 0 && moved[1] > 0 && analyse::memoryBehind(target, 0) == analyse::memoryBehind(target, 1);
    for (const int port : {0, 1}) {
        if (moved[port] > 0) {
            QString title = qString(analyse::memoryBehind(target, port)) + " load";
            title[0] = title[0].toUpper();
            tracks.all.push_back({&tracks.ports.emplace_back(*tracks.compilation, tracks.axis, port),
                                  areAlike ? title + ' ' + QString::number(port) : title, TrackEntry::Kind::Load});
        }
    }
}

} // namespace

Tracks::Tracks(SharedCompilation current, SharedCompilation other, AxisMode axisMode,
               const board::SharedMeasurement& measurement)
    : compilation(std::move(current)), mode(axisMode), axis(compilation->analysis, mode)
{
    if (other && !other->analysis.steps.empty()) {
        baseline.emplace(std::move(other), mode);
        // Only times can be laid over each other as they are.
        if (!axis.isTime() || !baseline->axis.isTime()) {
            baseline->stretch = baseline->axis.length() / axis.length();
        }
    }
    if (measurement && !measured.emplace(*compilation, axis, measurement).isEmpty()) {
        all.push_back({&*measured, measurement->isFromBoard ? "Measured" : "Traced", TrackEntry::Kind::Lane});
    }
    using enum LaneKind;
    for (const auto& [kind, title] :
         {std::pair{Cascades, "Cascades"}, {Kernels, "Kernels"}, {Dmas, "DMA"}, {Cpu, "CPU"}}) {
        Lane& lane = lanes.emplace_back(*compilation, axis, kind);
        if (kind != Cpu || !compilation->analysis.lanes.cpu.empty()) {
            all.push_back({&lane, title, TrackEntry::Kind::Lane});
        }
    }
    addPortTracks(*this);
    for (const analyse::MemoryUse& memory : compilation->analysis.memories) {
        const int index = static_cast<int>(profiles.size());
        const MemoryProfile& profile = profiles.emplace_back(compilation->analysis, memory);
        charts.emplace_back(*compilation, axis, profile, index, index == 0 && baseline ? &*baseline : nullptr);
        const char* mapTitle = compilation->analysis.memories.size() == 1 ? "Address map"
                               : memory.region == program::cacheRegion    ? "Cache map"
                               : compilation->isForExecuTorch()           ? "Scratch map"
                                                                          : "Arena map";
        all.push_back({&charts.back(), qString(memory.name), TrackEntry::Kind::Chart, index});
        all.push_back({&maps.emplace_back(*compilation, axis, profile), mapTitle, TrackEntry::Kind::Map, index});
    }
}

double Tracks::length() const
{
    return std::max(axis.length(), baseline ? baseline->axis.length() / baseline->stretch : 0);
}

const Track* Tracks::trackAt(QPoint point) const
{
    const auto found = std::ranges::find_if(
        all, [&](const TrackEntry& entry) { return (entry.track->viewport().area & frame.area).contains(point); });
    return found != all.end() ? found->track : nullptr;
}

Subject Tracks::subjectAt(QPoint point) const
{
    const Track* track = trackAt(point);
    return track != nullptr ? track->subjectAt(point) : Subject();
}

void Tracks::paintOverlay(QPainter& painter, const Selection& selection) const
{
    const analyse::Analysis& analysis = compilation->analysis;
    const Viewport& viewport = frame;
    const QRect& whole = frame.area;
    const QRect ruler(whole.left(), 0, whole.width(), whole.top());
    for (const TrackEntry& entry : all) {
        if (const QRect& area = entry.track->viewport().area; area.intersects(whole)) {
            painter.setClipRect((area & whole).adjusted(-1, -1, 1, 1));
            entry.track->paintHighlight(painter, selection.hovered(), false);
            entry.track->paintHighlight(painter, selection.selected(), true);
        }
    }
    painter.setClipRect(whole);
    if (const auto* ref = selection.selected().as<StepRef>()) {
        paintCause(painter, *this, ref->step);
    }
    painter.setClipRect(whole | ruler);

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
        const Cycles cycles =
            analysis.steps[range->end - 1].wallSpan().end - analysis.steps[range->begin].wallSpan().begin;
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
