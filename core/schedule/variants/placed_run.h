#pragma once

#include "schedule/variants/variant.h"

namespace weir::schedule {

/// The storages that are live in SRAM at a cut, with their addresses, sorted.
using Residents = std::vector<std::pair<StorageId, Bytes>>;

/// A run, the variant chosen for it, and where its buffers lie.
struct PlacedRun {
    const Run* run = nullptr;
    const Spills* spills = nullptr;
    Bytes liveThroughBytes = 0; ///< Live in SRAM throughout, and not touched.
    const Variant* variant = nullptr;
    std::vector<std::optional<Bytes>> addresses; ///< Of the run's buffers in SRAM, then of each node's weight buffer.
    std::vector<Bytes> weightBytes;              ///< What each of those weight buffers holds.
    Residents residents;                         ///< When it ends.
};

/// Placed runs from the first node to the last, all within one limit.
struct PlacedPath {
    Residents atStart;
    std::vector<PlacedRun> runs;
    Bytes liveBytes = 0;
    Bytes bytesWithPrefetch = 0; ///< Enough to hold each run together with the weight buffers of the next.
    Cycles cost = 0;
};

} // namespace weir::schedule
