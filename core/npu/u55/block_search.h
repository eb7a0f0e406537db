#pragma once

#include "npu/kernel_plan.h"
#include "npu/u55/hardware.h"

#include <vector>

namespace weir::npu::u55 {

/// The best block for each depth and each split of SHRAM, best first. Addresses and `kernel.block` are ignored.
/// A plan's partitions are the banks that lie above its inputs and not above the start of its accumulators.
[[nodiscard]] std::vector<KernelPlan> searchBlocks(const program::Kernel& kernel, const Hardware& hardware);

} // namespace weir::npu::u55
