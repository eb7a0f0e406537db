#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Nodes that follow each other, and may be executed a few rows at a time. A lone node is a run of one.
struct Run {
    Range nodes;
    std::vector<StorageId> buffers; ///< Every storage that they touch.

    [[nodiscard]] int indexOfBuffer(StorageId storage) const;
    [[nodiscard]] bool isLiveIn(const Storage& storage) const { return storage.liveRange.begin < nodes.begin; }
    [[nodiscard]] bool isLiveOut(const Storage& storage) const { return storage.liveRange.end > nodes.end; }
};

/// The storages that are live before each node, and after the last.
[[nodiscard]] std::vector<std::vector<StorageId>> liveAtCuts(const Workload& workload);

/// Why a node cannot join the run before it.
enum class Barrier { None, Disabled, Pin, Cpu, Copy, Fork, Overwrite, Length };

[[nodiscard]] Barrier barrierAfter(const Workload& workload, Range nodes);

/// Every lone node, and each longer run that could need less memory than its parts. Sorted by first node.
[[nodiscard]] std::vector<Run> proposeRuns(const Workload& workload,
                                           const std::vector<std::vector<StorageId>>& liveAtCut);

} // namespace weir::schedule
