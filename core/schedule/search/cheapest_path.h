#pragma once

#include "schedule/search/cut_graph.h"

namespace weir::schedule {

/// Costs edges until all those of the cheapest path have their variants. The graph loses its start if none fits.
void costCheapestPath(CutGraph& graph, const RunTable& runs, Bytes limit, const Task& task);

} // namespace weir::schedule
