#pragma once

#include "base/task.h"
#include "schedule/variants/liveness.h"
#include "schedule/variants/node_costs.h"

namespace weir::schedule {

/// How a node runs in one variant, and how long that takes over all its stripes.
struct NodeChoice {
    const npu::KernelPlan* plan = nullptr; ///< One of NodeCosts's. Null unless the node is a kernel.
    bool emittedAsRow = false;
    int weightBuffers = 0; ///< 0 if the variant sets no SRAM aside for the weights.
    int sliceDepth = 0;    ///< The channels that each of those buffers holds at least.
    Cycles cycles = 0;
    Cycles slowPortCycles = 0;
    Cycles cyclesIfBuffered = 0; ///< The same as the two above, if it has weight buffers.
    Cycles slowPortIfBuffered = 0;
    Cycles idealCycles = 0; ///< With its weights in SRAM already, and no stall between kernels.
};

/// A run in one striping. Its gaps are worked out when they are first needed, which for most is never.
class StripedRun {
public:
    StripedRun(const Workload& workload, const Run& run, Striping striping)
        : m_workload(workload), m_run(run), m_striping(striping)
    {
    }

    struct Detail {
        std::vector<Stripe> stripes;
        std::vector<int> slots; ///< These three are as Liveness gives them.
        std::vector<Bytes> sizes;
        std::vector<Range> nodeSteps;
        allocate::Gaps gaps;
        std::vector<Liveness::Rectangle> outline;
    };

    [[nodiscard]] const Striping& striping() const { return m_striping; }
    [[nodiscard]] const Detail& detail() const;

private:
    const Workload& m_workload;
    const Run& m_run;
    Striping m_striping;
    mutable std::once_flag m_once;
    mutable std::optional<Detail> m_detail;
};

/// One way to execute a run.
struct Variant {
    std::shared_ptr<const StripedRun> striped;
    std::vector<NodeChoice> nodes;
    Bytes liveBytes = 0; ///< Of its own buffers in SRAM, weights included.
    Bytes liveTensorBytes = 0;
    Cycles cost = 0; ///< Cycles, with small charges for flash and for keeping a port busy.
    /// The weights that it needs before it can start cost this much more, unless that many bytes are spare.
    Cycles latePenalty = 0;
    Bytes spareBytesWanted = 0;
    Bytes heldBytes = 0; ///< Its buffers side by side. What an overlay frees moves about, and is no use to a load.

    [[nodiscard]] Cycles costWithin(Bytes room) const
    {
        const Bytes late = spareBytesWanted - std::max<Bytes>(room - heldBytes, 0);
        return late > 0 ? cost + latePenalty * static_cast<double>(late) / static_cast<double>(spareBytesWanted) : cost;
    }
};

/// For each of a run's buffers, whether it lies in DRAM.
using Spills = std::vector<bool>;

/// For each choice of spills, the variants that no like one beats on both bytes and cost, cheapest first.
[[nodiscard]] std::vector<std::vector<Variant>> proposeVariants(const Workload& workload, const NodeCosts& costs,
                                                                const Run& run, const std::vector<Spills>& spills,
                                                                const Task& task);

} // namespace weir::schedule
