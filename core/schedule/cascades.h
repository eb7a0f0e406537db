#pragma once

#include "schedule/route.h"
#include "schedule/schedule.h"

namespace weir::schedule {

/// The legs of a route that run in stripes: what each saves, what it costs, and why it ends where it does.
/// The cost is against whole tensors. With a cache, those that do not fit in `sramBytes` would lie in DRAM.
[[nodiscard]] std::vector<Cascade> describeCascades(const Workload& workload, const NodeCosts& costs,
                                                    const Route& route, Bytes sramBytes);

} // namespace weir::schedule
