#pragma once

#include "schedule/schedule.h"
#include "schedule/variants/node_costs.h"
#include "schedule/variants/placed_run.h"

namespace weir::schedule {

/// Fills in a schedule's steps and loads from a path.
void scheduleLoads(const PlacedPath& path, const NodeCosts& costs, Bytes limit, Schedule& schedule);

} // namespace weir::schedule
