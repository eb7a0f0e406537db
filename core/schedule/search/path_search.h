#pragma once

#include "schedule/search/cut_graph.h"
#include "schedule/search/run_placement.h"

namespace weir::schedule {

struct PathQuery {
    const RunTable& runs;
    const CutGraph& graph; ///< It has a start.
    RunPlacer& placer;
    Bytes limit;
    Cycles costToBeat;
    std::int64_t& effortLeft; ///< In buffers to place. The searches for one limit share it.
};

/// The cheapest path found whose buffers can all be placed below the limit.
[[nodiscard]] std::optional<PlacedPath> findPath(const PathQuery& query, const Task& task);

} // namespace weir::schedule
