#pragma once

#include "schedule/frontier.h"

namespace weir::schedule {

/// The same schedule with other setups of its kernels, and in another order, wherever the timing model finds that
/// faster. It takes the same memory. A long one is left as it is.
[[nodiscard]] MeasuredSchedule withTimedChoices(MeasuredSchedule measured, const Measure& measure,
                                                weights::Cache& weightCache, const Task& task);

} // namespace weir::schedule
