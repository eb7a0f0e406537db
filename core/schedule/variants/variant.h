#pragma once

#include "schedule/variants/striped_run.h"

namespace weir::schedule {

/// How long a node takes over all its stripes, and how long it keeps each port busy.
struct NodeDuration {
    Cycles cycles = 0;
    Cycles slowPort = 0; ///< 0 if all memory is SRAM.
    Cycles fastPort = 0;

    friend NodeDuration operator*(double share, const NodeDuration& whole)
    {
        return {share * whole.cycles, share * whole.slowPort, share * whole.fastPort};
    }
};

/// How a node runs in one variant.
struct NodeChoice {
    const npu::KernelPlan* plan = nullptr; ///< One of NodeCosts's. Null unless the node is a kernel.
    bool emittedAsRow = false;
    int weightBuffers = 0; ///< 0 if the variant sets no SRAM aside for the weights.
    int sliceDepth = 0;    ///< The channels that each of those buffers holds at least.
    NodeDuration duration;
    NodeDuration ifBuffered; ///< The same, if it has weight buffers.
};

/// One way to execute a run.
struct Variant {
    const StripedRun* striped = nullptr;
    const NodeChoice* choices = nullptr; ///< Two for each node, which the variants of a striping share.
    std::uint64_t secondChoices = 0;     ///< A bit for each node that takes the second.
    Bytes liveBytes = 0;                 ///< Of its own buffers in SRAM, weights included.
    Bytes liveTensorBytes = 0;
    Cycles cost = 0; ///< Cycles, with small charges for flash and for keeping a port busy.
    /// The weights that it needs before it can start cost this much more, unless that many bytes are spare.
    Cycles latePenalty = 0;
    Bytes spareBytesWanted = 0;
    Bytes heldBytes = 0; ///< Its buffers side by side. What an overlay frees moves about, and is no use to a load.

    /// Counted from the run's first.
    [[nodiscard]] const NodeChoice& node(int index) const
    {
        return choices[2 * index + static_cast<int>(secondChoices >> index & 1)];
    }

    [[nodiscard]] Cycles costWithin(Bytes room) const
    {
        const Bytes late = spareBytesWanted - std::max<Bytes>(room - heldBytes, 0);
        return late > 0 ? cost + latePenalty * static_cast<double>(late) / static_cast<double>(spareBytesWanted) : cost;
    }
};

/// A variant, and its cost in some room.
struct Option {
    Cycles cost = std::numeric_limits<Cycles>::infinity();
    const Variant* variant = nullptr;
};

} // namespace weir::schedule
