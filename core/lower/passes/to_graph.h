#pragma once

#include "lower/arrays/working_graph.h"

namespace weir::lower {

/// The values that are still in use, with equal constants, filters and tables made one, and the operations.
/// The only moves left must be whole copies. Outcomes are left empty.
[[nodiscard]] Graph toGraph(WorkingGraph working);

/// Takes the filters of another lowering where they are equal, so that each is encoded once.
void shareFilters(Graph& graph, const Graph& other);

} // namespace weir::lower
