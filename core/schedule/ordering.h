#pragma once

#include "lower/graph.h"

namespace weir::schedule {

/// Reorders the operations of each NPU region so that fewer bytes wait in memory.
///
///     x -> a -> b -> y,  x -> head     runs `head` first if its result is smaller than x
///
/// Chains stay together, since a cascade needs its operations side by side.
[[nodiscard]] std::vector<lower::OperationId> orderForMemory(const lower::Graph& graph);

} // namespace weir::schedule
