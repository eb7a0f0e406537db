#pragma once

#include "schedule/variants/run_table.h"

namespace weir::schedule {

/// The least limit under which the cut graph has a way through, unless a pin wants room for weights. `toBeat` if that
/// is less.
[[nodiscard]] Bytes leastLiveBytes(const RunTable& runs, Bytes toBeat, const Task& task);

} // namespace weir::schedule
