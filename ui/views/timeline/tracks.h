#pragma once

#include "ui/views/timeline/address_map_track.h"
#include "ui/views/timeline/lane.h"
#include "ui/views/timeline/usage_chart.h"

#include <deque>

namespace weir::ui {

/// All that the timeline draws of one compilation. Its parts refer to each other, so it is never copied.
struct Tracks {
    /// `other` is the baseline, and may be null.
    Tracks(SharedCompilation current, SharedCompilation other, AxisMode axisMode);
    Tracks(const Tracks&) = delete;
    Tracks& operator=(const Tracks&) = delete;

    /// The extent of the axis that shows everything.
    [[nodiscard]] double length() const;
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
    std::deque<UsageChart> charts;
    std::deque<AddressMapTrack> maps;
    std::vector<const Track*> all;
};

} // namespace weir::ui
