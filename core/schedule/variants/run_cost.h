#pragma once

#include "schedule/variants/node_costs.h"
#include "schedule/variants/variant.h"

namespace weir::schedule {

/// A run in one striping, with its spills decided.
struct Candidate {
    const Run& run;
    const StripedRun& striped;
    const Spills& spills;
};

/// One use of SRAM for a candidate's weights.
struct RunCost {
    int firstChoice = 0; ///< These two give a variant's choices.
    std::uint64_t secondChoices = 0;
    Bytes weightBytes = 0;
    Cycles cost = 0;
    Cycles latePenalty = 0;
    Bytes spareBytesWanted = 0;
};

struct RunCosts {
    std::vector<NodeChoice> choices;
    std::vector<RunCost> costs;
};

/// What a node's stripes lose by waiting for the kernels that make their inputs.
[[nodiscard]] Cycles producerStalls(const StripeCount& count, const npu::KernelCost& cost);

/// The candidate's cost with ever more SRAM given to weights. A lone, whole kernel streams them in depth slices; in
/// stripes a node's weights are buffered whole or not at all, those that save most for each byte first.
[[nodiscard]] RunCosts costCandidate(const Workload& workload, const NodeCosts& costs, const Candidate& candidate);

} // namespace weir::schedule
