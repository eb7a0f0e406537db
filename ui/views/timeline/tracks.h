#pragma once

#include "ui/views/timeline/address_map_track.h"
#include "ui/views/timeline/lane.h"
#include "ui/views/timeline/measured_lane.h"
#include "ui/views/timeline/port_track.h"
#include "ui/views/timeline/usage_chart.h"

#include <deque>

namespace weir::ui {

/// A track, and what its header says.
struct TrackEntry {
    enum class Kind { Lane, Load, Chart, Map };

    Track* track;
    QString title;
    Kind kind;
    int memory = 0; ///< For a chart or a map.
};

/// All that the timeline draws of one compilation. Its parts refer to each other, so it is never copied.
struct Tracks {
    /// `other` is the baseline. It and `measurement` may be null.
    Tracks(SharedCompilation current, SharedCompilation other, AxisMode axisMode,
           const board::SharedMeasurement& measurement = {});
    Tracks(const Tracks&) = delete;
    Tracks& operator=(const Tracks&) = delete;

    /// The extent of the axis that shows everything.
    [[nodiscard]] double length() const;
    [[nodiscard]] const Track* trackAt(QPoint point) const;
    [[nodiscard]] Subject subjectAt(QPoint point) const;
    [[nodiscard]] std::vector<TimeAxis::Tick> ticksIn(Interval<double> range, int pixels) const
    {
        return axis.ticksIn(range, pixels / 62);
    }

    /// The selection, the hover and the cursor, over what the tracks last painted.
    void paintOverlay(QPainter& painter, const Selection& selection) const;

    SharedCompilation compilation;
    AxisMode mode;
    TimeAxis axis;
    std::optional<BaselineProfile> baseline;
    std::deque<MemoryProfile> profiles;
    std::deque<Lane> lanes; ///< In the order of LaneKind.
    std::optional<MeasuredLane> measured;
    std::deque<PortTrack> ports;
    std::deque<UsageChart> charts;
    std::deque<AddressMapTrack> maps;
    std::vector<TrackEntry> all; ///< From the top.
    Viewport frame;              ///< What is visible of them all, under the ruler.
};

} // namespace weir::ui
