#pragma once

#include "analyse/analysis.h"
#include "npu/timing.h"

namespace weir::analyse {

using PortCycles = std::array<Cycles, 2>;

/// What a step's span goes on. Engines work at once, so the parts overlap.
struct TimeUse {
    /// What a kernel would take with instant memory, filling and draining its pipeline included.
    Cycles withInstantMemory = 0; ///< What a kernel would then add to the time.
    Cycles compute = 0;

    /// What the memory on each port answers for:
    ///
    /// - the traffic of a kernel or a copy;
    /// - time in which nothing runs, because commands or a load have yet to arrive;
    /// - time in which a kernel idles, behind a load on a port that it needs, or for a memory's latency;
    /// - time in which a layer's kernels run beside a load that the same layer then waits for.
    ///
    /// So a load that arrives in good time is charged to no one.
    PortCycles ports{};
};

/// One for each step.
[[nodiscard]] std::vector<TimeUse> timeUseOf(const Analysis& analysis, const program::Program& program,
                                             const Target& target, const npu::Timing& timing);

} // namespace weir::analyse
