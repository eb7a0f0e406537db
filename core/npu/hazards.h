#pragma once

#include "program/program.h"

#include <functional>

namespace weir::npu {

/// What differs between the families.
struct HazardRules {
    int dmasInFlight = 1;
    int dmasLeftRunning = 0; ///< The most that a DMA_WAIT may leave unfinished.
    /// Whether a kernel uses these bytes of the memory that tables are loaded into.
    std::function<bool(const program::Kernel&, ByteRange)> touchesTable;
    /// For a kernel after another. Without this, no two overlap.
    std::function<int(const program::Kernel& previous, const program::Kernel&)> blockDependency;
    bool overlapsOutputWithInput = true; ///< Whether a kernel may start while one whose input it overwrites runs.
};

/// Adds the waits that a stream needs and no others, and sets each kernel's BLOCKDEP (docs/hardware/legality.md,
/// sections 6 to 8). A chain counts as one kernel, and its waits go ahead of it.
void resolveHazards(std::vector<program::Command>& commands, const HazardRules& rules);

} // namespace weir::npu
