#pragma once

#include "graph/graph.h"

namespace weir::schedule {

/// Reorders the operations of each NPU region, and the CPU operators between two, so that fewer bytes wait in memory.
///
///     x -> a -> b -> y,  x -> head     runs `head` first if its result is smaller than x
///
/// Chains stay together, since a cascade needs its operations side by side.
[[nodiscard]] std::vector<graph::OperationId> orderForMemory(const graph::Graph& graph);

/// Moves a residual block's projection before its main branch, if the later weights of that are larger than the block's
/// input. The input is then dead when they need room, but the first operation of the branch has less.
[[nodiscard]] std::vector<graph::OperationId> withShortcutsFirst(const graph::Graph& graph,
                                                                 std::vector<graph::OperationId> order);

} // namespace weir::schedule
