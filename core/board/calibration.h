#pragma once

#include "board/measurement.h"
#include "board/timing_streams.h"

namespace weir::board {

struct TimedSegment {
    program::Segment segment;
    double seconds = 0;
};

struct TimedTransfer : TimedSegment {
    TimingStream stream;
};

/// Fits a system to the transfers, and tries it on the regions and parts. A figure stays as it is stated if that
/// explains its transfer.
[[nodiscard]] Calibration calibrate(const Target& stated, std::span<const TimedTransfer> transfers,
                                    std::span<const TimedSegment> regions, std::span<const TimedSegment> parts);

} // namespace weir::board
