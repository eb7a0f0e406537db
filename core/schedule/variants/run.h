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

    [[nodiscard]] bool canRoll(const Storage& storage) const
    {
        return storage.canRoll && !isLiveIn(storage) && !isLiveOut(storage);
    }

    /// Only such a storage can lie in DRAM. The others are inside a cascade.
    [[nodiscard]] bool isAtAnEnd(const Storage& storage) const
    {
        return nodes.size() == 1 || isLiveIn(storage) || isLiveOut(storage);
    }
};

/// The buffers of a run that the search puts in DRAM, a bit for each. Those that always lie there have none set.
using SpillMask = std::uint64_t;
inline constexpr int mostBuffersInCascade = 64;

/// For each of a run's buffers, whether it lies in DRAM.
using Spills = std::vector<bool>;

[[nodiscard]] Spills spillsOf(const Workload& workload, const Run& run, SpillMask chosen);

/// The storages that are live before each node, and after the last.
[[nodiscard]] std::vector<std::vector<StorageId>> liveAtCuts(const Workload& workload);

/// At each of those cuts, the bytes of what need not lie in DRAM.
[[nodiscard]] std::vector<Bytes> bytesAtCuts(const Workload& workload,
                                             const std::vector<std::vector<StorageId>>& liveAtCut);

/// Why a node cannot join the run before it.
enum class Barrier { None, Disabled, Pin, Cpu, Copy, Fork, Overwrite, Length };

[[nodiscard]] Barrier barrierAfter(const Workload& workload, Range nodes);

/// Every lone node, and each longer run that could need less memory than its parts. Sorted by first node, then by last.
[[nodiscard]] std::vector<Run> proposeRuns(const Workload& workload, const std::vector<Bytes>& cutBytes);

} // namespace weir::schedule
