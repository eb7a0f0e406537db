#pragma once

#include "schedule/stripe_kernel.h"

namespace weir::schedule {

struct ScheduledNode {
    npu::KernelSetup setup;
    bool emittedAsRow = false;
    weights::SharedEncoding encoding;
};

/// A depth slice of a node's weights and records, copied to SRAM.
struct WeightLoad {
    int node = 0;
    Range channels;
    ByteRange bytes;
};

/// A box of a kernel; a whole copy, NOP or CPU operator; or the start of a load.
struct ScheduleStep {
    int node = 0;
    OutputBox box;
    int load = -1; ///< The one that it starts or reads.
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

    [[nodiscard]] Bytes sramBytes() const { return workload->hasCache() ? cacheBytes : arenaBytes; }
};

} // namespace weir::schedule
