#pragma once

#include "schedule/variants/node_costs.h"

namespace weir::schedule {

/// Other layouts of the same graph, which need more memory but are clearly faster, and so are worth searching too.
[[nodiscard]] std::vector<Workload> fasterLayouts(const Workload& densest, const NodeCosts& costs);

/// By estimate, with every tensor and all weights in SRAM.
[[nodiscard]] Cycles cyclesWhenWhole(const Workload& workload, const NodeCosts& costs);

/// Those that are NHWC only to save padding.
[[nodiscard]] std::vector<StorageId> storagesWithoutBricks(const Workload& dense);

} // namespace weir::schedule
