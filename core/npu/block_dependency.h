#pragma once

#include "program/command.h"

namespace weir::npu {

/// How a family numbers the fetches of a kernel's input.
struct JobOrder {
    int largestDependency = 0;
    int jobDepth = 1;
    bool countsLaterBlocks = true; ///< Of a sum over depth, those after the first at each position.
};

/// The largest BLOCKDEP with which `kernel` reads nothing that `previous` has yet to write
/// (docs/hardware/legality.md, section 7).
[[nodiscard]] int safeBlockDependency(const program::Kernel& previous, const program::Kernel& kernel,
                                      const JobOrder& jobs);

} // namespace weir::npu
