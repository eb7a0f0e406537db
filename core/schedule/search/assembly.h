#pragma once

#include "schedule/schedule.h"
#include "schedule/variants/encodings.h"
#include "schedule/variants/node_costs.h"
#include "schedule/variants/placed_run.h"

namespace weir::schedule {

/// Completes a path: places what it spilled, schedules the loads of weights, and lists the steps.
[[nodiscard]] Schedule assemble(std::shared_ptr<const Workload> workload, const NodeCosts& costs,
                                const Encodings& encodings, const PlacedPath& path, Bytes limit, const Task& task);

} // namespace weir::schedule
