#pragma once

#include "graph/graph.h"

namespace weir::schedule {

/// Reorders the operations of each NPU region, and the CPU operators between two, so that fewer bytes wait in memory.
///
///     x -> a -> b -> y,  x -> head     runs `head` first if its result is smaller than x
///
/// Chains stay together, since a cascade needs its operations side by side.
[[nodiscard]] std::vector<graph::OperationId> orderForMemory(const graph::Graph& graph);

} // namespace weir::schedule
