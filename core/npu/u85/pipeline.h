#pragma once

#include "npu/stream_clock.h"
#include "npu/u85/kernel_rates.h"

namespace weir::npu::u85 {

/// Runs a whole stream through the model of docs/hardware/u85/timing.md. Branches are not followed.
[[nodiscard]] SegmentTiming timeSegment(const program::Segment& segment, const Hardware& hardware);

} // namespace weir::npu::u85
