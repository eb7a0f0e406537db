#pragma once

#include "schedule/schedule.h"
#include "schedule/variants/node_costs.h"
#include "schedule/variants/placed_run.h"

namespace weir::schedule {

/// The runs of a path that run in stripes: what each saves, what it costs, and why it ends where it does.
/// The cost is against whole tensors. With a cache, those that do not fit in `sramBytes` would lie in DRAM.
[[nodiscard]] std::vector<CascadeSummary> summariseCascades(const Schedule& schedule, const NodeCosts& costs,
                                                            const PlacedPath& path);

} // namespace weir::schedule
