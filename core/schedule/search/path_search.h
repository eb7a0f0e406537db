#pragma once

#include "schedule/search/cut_graph.h"
#include "schedule/search/preallocation.h"
#include "schedule/variants/encodings.h"
#include "schedule/variants/placed_run.h"

namespace weir::schedule {

struct PathQuery {
    const Workload& workload;
    const CutGraph& cutGraph;
    const Encodings& encodings;
    const Preallocation& preallocation;
    Bytes limit;
    const std::vector<Cycles>& bounds; ///< The cut graph's, for this limit.
    Cycles costToBeat;
};

/// The cheapest path found whose buffers can all be placed below the limit.
[[nodiscard]] std::optional<PlacedPath> findPath(const PathQuery& query, const Task& task);

} // namespace weir::schedule
