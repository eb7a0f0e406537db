#pragma once

#include "graph/graph.h"

namespace weir::graph {

/// Stable text: a line for each value, then one for each operation.
[[nodiscard]] std::string dump(const Graph& graph);

/// Such as "conv v0[8x8x3 i8] -> v1[4x4x16 i8] window 3x3 stride 2x2 pad 0,1,0,1 table #0+1".
[[nodiscard]] std::string dump(const Operation& operation);

} // namespace weir::graph
