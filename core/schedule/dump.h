#pragma once

#include "schedule/schedule.h"

namespace weir::schedule {

/// Stable text: the sizes of the memories, then a line for each storage (s0), node (n0), cascade and load (w0), and one
/// for each step in the order of issue. Ranges leave out their end, and values are named as in graph::dump().
[[nodiscard]] std::string dump(const Schedule& schedule);

} // namespace weir::schedule
