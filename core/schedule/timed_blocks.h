#pragma once

#include "schedule/frontier.h"

namespace weir::schedule {

/// The same schedule with other blocks, wherever the timing model finds those faster. A long one is left as it is.
[[nodiscard]] MeasuredSchedule withTimedBlocks(MeasuredSchedule measured, const Measure& measure);

} // namespace weir::schedule
