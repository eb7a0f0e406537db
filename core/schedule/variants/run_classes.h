#pragma once

#include "schedule/variants/node_costs.h"
#include "schedule/variants/run.h"

namespace weir::schedule {

/// The first runs of the list that are like some run, so that a block which a network repeats is worked out once.
struct RunClass {
    int sameShape = 0; ///< It has the same stripes, buffers and live bytes.
    int sameCost = 0;  ///< It has the same plans too.
};

/// For each of the runs, which are sorted as proposeRuns() gives them.
[[nodiscard]] std::vector<RunClass> classifyRuns(const Workload& workload, const NodeCosts& costs,
                                                 const std::vector<Run>& runs);

} // namespace weir::schedule
