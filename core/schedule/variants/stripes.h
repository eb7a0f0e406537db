#pragma once

#include "schedule/variants/run.h"

namespace weir::schedule {

/// How a run is cut into stripes. It proceeds in rounds, and a node makes at most one stripe in each.
struct Striping {
    double rowsPerRound = 0; ///< Of the last node. Below 1, earlier nodes take several rounds to feed it. 0 for whole.
    bool bottomUp = false;
    bool lastNodeFirst = false; ///< Each kernel then reads rows of an earlier round, so the pipeline need not drain.
};

struct Stripe {
    int node = 0;
    Range rows; ///< Of its output.
};

/// The values of `rowsPerRound` that are worth costing, the largest first.
[[nodiscard]] std::vector<double> rateOptions(const Workload& workload, const Run& run, int mostRounds);

/// The stripes of a run in the order of issue. Each is made as late as it can be and ends where a reader's window
/// ends, which gives rolling buffers their least height. A node that is no kernel is one stripe; a NOP is none.
[[nodiscard]] std::vector<Stripe> stripesOf(const Workload& workload, const Run& run, const Striping& striping);

} // namespace weir::schedule
