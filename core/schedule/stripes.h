#pragma once

#include "schedule/run.h"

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

/// The ways of cutting a run that are worth costing, from the top down and producers first.
[[nodiscard]] std::vector<double> paceOptions(const Workload& workload, const Run& run);

/// The stripes of a run in the order of issue. Each is made as late as it can be and ends where a reader's window
/// ends, which gives rolling buffers their least height. A node that is no kernel is one stripe; a NOP is none.
[[nodiscard]] std::vector<Stripe> expand(const Workload& workload, const Run& run, const Striping& striping);

/// The same for many stripings of one run, with its working memory reused.
class Expander {
public:
    Expander(const Workload& workload, const Run& run);
    ~Expander();

    [[nodiscard]] std::vector<Stripe> expand(const Striping& striping);

private:
    class Expansion;
    std::unique_ptr<Expansion> m_expansion;
};

} // namespace weir::schedule
