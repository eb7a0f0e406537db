#pragma once

#include "schedule/variants/node_costs.h"

namespace weir::schedule {

/// Other layouts of the same graph, which need more memory but are clearly faster, and so are worth searching too. A
/// small network also gets each choice for its first weights.
[[nodiscard]] std::vector<Workload> fasterLayouts(const Workload& densest, const NodeCosts& costs);

} // namespace weir::schedule
