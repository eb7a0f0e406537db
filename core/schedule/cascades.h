#pragma once

#include "schedule/route.h"
#include "schedule/schedule.h"

namespace weir::schedule {

/// The legs of a route that run in stripes: what each saves, what it costs, and why it ends where it does.
[[nodiscard]] std::vector<Cascade> describeCascades(const Workload& workload, const NodeCosts& costs,
                                                    const Route& route);

} // namespace weir::schedule
