#pragma once

#include "schedule/stripe_kernel.h"

namespace weir::schedule {

struct ScheduledNode {
    npu::KernelSetup setup;
    bool emittedAsRow = false;
    weights::SharedEncoding encoding;
};

/// A depth slice of a node's weights and records, copied to SRAM. If some of its room is free sooner than the rest, it
/// is two loads, the lower in memory first.
struct WeightLoad {
    int node = 0;
    Range channels;
    ByteRange bytes;
    Bytes bytesBefore = 0; ///< Of the slice, in the load before.
};

/// A box of a kernel; a whole copy, NOP or CPU operator; or the start of a load.
struct ScheduleStep {
    int node = 0;
    OutputBox box;
    int load = -1; ///< The one that it starts, or the first that it reads.
    bool startsLoad = false;
};

/// A run that is executed in stripes.
struct CascadeSummary {
    Range nodes;
    bool bottomUp = false;
    bool lastNodeFirst = false;
    Bytes bytesSaved = 0;
    Cycles cyclesAdded = 0;
    std::string endReason;
};

/// Decisions only. Everything else follows from them.
struct Schedule {
    std::shared_ptr<const Workload> workload;
    IdVector<StorageId, Location> locations;
    std::vector<ScheduledNode> nodes;
    std::vector<WeightLoad> loads;
    std::vector<ScheduleStep> steps; ///< In the order of issue.
    std::vector<CascadeSummary> cascades;
    Bytes arenaBytes = 0;
    Bytes cacheBytes = 0;

    /// Whether the next load has the rest of this one's slice.
    [[nodiscard]] bool isContinued(int load) const
    {
        return load + 1 < std::ssize(loads) && loads[load + 1].bytesBefore > 0;
    }

    [[nodiscard]] Bytes sramBytes() const { return workload->hasCache() ? cacheBytes : arenaBytes; }
};

} // namespace weir::schedule
