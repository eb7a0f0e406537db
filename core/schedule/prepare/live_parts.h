#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Finds the storages that are written or read in parts, and what is live of them when. Others can use the rest.
///
///     x -> UNPACK -> a cell for each step -> PACK -> y     y grows over the steps of x that have been read
///
/// It depends on the layouts, and so comes after any change to them.
void findLiveParts(Workload& workload);

} // namespace weir::schedule
