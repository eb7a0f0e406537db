#pragma once

#include "schedule/variants/node_costs.h"

namespace weir::schedule {

/// A small network with some choices made for the search, in each way that is worth timing; nothing for a larger one.
/// Estimates cannot tell whether one load or one stripe more pays, and there that shows.
[[nodiscard]] std::vector<Workload> withForcedChoices(const Workload& densest, const NodeCosts& costs);

} // namespace weir::schedule
