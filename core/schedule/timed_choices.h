#pragma once

#include "schedule/frontier.h"

namespace weir::schedule {

/// Whether a program is so short that it can be timed for each choice. One at the ample limit may be longer, since that
/// is solved only once.
[[nodiscard]] bool isWorthTimingChoices(const MeasuredSchedule& measured, bool isAtAmpleLimit);

/// Gives it the blocks, modes and order of kernels that make its real program faster. No buffer moves.
void takeTimedChoices(MeasuredSchedule& measured, const Measure& measure, weights::Cache& weightCache,
                      const Task& task);

} // namespace weir::schedule
