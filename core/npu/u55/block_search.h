#pragma once

#include "npu/bus.h"

#include <vector>

namespace weir::npu::u55 {

/// A kernel's time in closed form: quick enough to compare thousands of blocks, and close to what Pipeline gives.
struct KernelCost {
    Cycles steady = 0;  ///< While the pipeline is full, with every engine and port counted.
    Cycles engines = 0; ///< The same if memory were never in the way of the MACs or the output stage.
    Cycles latency = 0; ///< What filling and draining the pipeline adds, if no other kernel overlaps.
    std::array<Cycles, 2> ports{};
    int positions = 1; ///< Blocks in the plane. The weights are read once for each.
};

struct BlockOption {
    Extent block;
    program::ShramLayout shram;
    KernelCost cost;
    Cycles score = 0; ///< What the options are ranked by.
};

/// The best block for each depth and each SHRAM layout, best first. Addresses and `kernel.block` are ignored.
[[nodiscard]] std::vector<BlockOption> searchBlocks(const program::Kernel& kernel, const Hardware& hardware);

} // namespace weir::npu::u55
