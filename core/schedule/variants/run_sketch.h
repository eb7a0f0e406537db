#pragma once

#include "schedule/tuning.h"
#include "schedule/variants/node_costs.h"
#include "schedule/variants/run.h"

#include <span>

namespace weir::schedule {

/// The bytes of a run's ends, under one choice of spills.
struct EndBytes {
    Bytes in = 0; ///< In SRAM as it begins.
    Bytes out = 0;
    Bytes throughout = 0;
    Bytes spilled = 0; ///< What the run touches of those that the search chose to spill.
};

/// What a run needs and costs, from a few sums and without cutting it into stripes. It errs low. The search ranks all
/// runs by this, and costs only the likeliest.
class RunSketch {
public:
    /// A buffer that is whole, and need not lie in DRAM.
    struct End {
        int buffer = 0;
        Bytes bytes = 0;
        bool isLiveIn = false;
        bool isLiveOut = false;
        Bytes bytesIn = 0; ///< Live as the run begins.
        Bytes bytesOut = 0;
        Bytes bytesTouched = 0; ///< Less than all, where kernels outside the run make or read the rest.

        void keepInSram(EndBytes& ends) const;
    };

    RunSketch() = default;

    /// `wholeCosts` has each node's cost if it runs alone, with all the SRAM that it wants.
    RunSketch(const Workload& workload, const NodeCosts& costs, const Run& run, std::span<const Cycles> wholeCosts);

    /// The one that is made first comes first.
    [[nodiscard]] const std::vector<End>& ends() const { return m_ends; }

    /// The most rounds that are worth their commands.
    [[nodiscard]] int mostRounds() const { return m_mostRounds; }

    [[nodiscard]] Bytes leastBytes(EndBytes ends) const;

    /// Fewer rounds than this leave too many rows live.
    [[nodiscard]] double leastRounds(EndBytes ends, Bytes room) const;

    [[nodiscard]] Cycles cost(EndBytes ends, Bytes room) const;

private:
    void sumBuffers(const Workload& workload, const Run& run);

    std::vector<End> m_ends;
    bool m_isLone = true;
    int m_mostRounds = tuning::usualMostRounds;
    int m_tallest = 1;
    Bytes m_alwaysSpilledBytes = 0;
    Bytes m_innerBytes = 0; ///< The most that one node touches of the inner tensors, which the rounds divide.
    Bytes m_leastInnerBytes = 0;
    Bytes m_haloBytes = 0; ///< The rows that windows keep from one round to the next.
    double m_lead = 0;     ///< The share of the rows by which the first node runs ahead of the last.
    Bytes m_weightBytes = 0;
    double m_meanHeight = 0;      ///< No node has more stripes than rows.
    double m_heightOfWeights = 0; ///< The same mean, by the bytes of the weights.
    Cycles m_wholeCost = 0;
    Cycles m_costPerRound = 0;
    Cycles m_cyclesPerByte = 0; ///< From flash or DRAM.
};

} // namespace weir::schedule
