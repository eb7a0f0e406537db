#pragma once

#include "schedule/route.h"
#include "schedule/schedule.h"

namespace weir::schedule {

/// Completes a route: places what it spilled, stages the weights, and lists the steps.
[[nodiscard]] Schedule assemble(std::shared_ptr<const Workload> workload, const NodeCosts& costs,
                                const Encodings& encodings, const Route& route, Bytes limit);

} // namespace weir::schedule
