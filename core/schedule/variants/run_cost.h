#pragma once

#include "schedule/variants/variants.h"

namespace weir::schedule {

/// How a node's rows were cut.
struct StripeCount {
    int stripes = 0;
    int tallest = 0;
    int rows = 0;
    int afterProducer = 0; ///< Stripes that directly follow the kernel that makes their input.

    friend bool operator==(const StripeCount&, const StripeCount&) = default;
};

/// A run in one striping, with its spills decided.
struct Candidate {
    const Run& run;
    const std::vector<StripeCount>& counts; ///< For each node of the run.
    const std::vector<int>& slots;
    const Spills& spills;
};

/// Blocks and weight buffers for a candidate.
struct RunCost {
    std::vector<NodeChoice> nodes;
    Bytes weightBytes = 0;
    Cycles cost = 0;
    Cycles latePenalty = 0;
    Bytes spareBytesWanted = 0;
};

[[nodiscard]] std::vector<StripeCount> countStripes(const Workload& workload, const Run& run,
                                                    const std::vector<Stripe>& stripes);

/// The candidate's cost with ever more SRAM given to weights. A lone, whole kernel streams them in depth slices; in
/// stripes a node's weights are buffered whole or not at all, those that save most for each byte first.
[[nodiscard]] std::vector<RunCost> costCandidate(const Workload& workload, const NodeCosts& costs,
                                                 const Candidate& candidate);

} // namespace weir::schedule
