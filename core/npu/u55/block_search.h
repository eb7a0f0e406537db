#pragma once

#include "npu/kernel_plan.h"
#include "npu/u55/hardware.h"

#include <vector>

namespace weir::npu::u55 {

/// The best block for each depth, best first. Addresses and `kernel.block` are ignored.
[[nodiscard]] std::vector<KernelPlan> searchBlocks(const program::Kernel& kernel, const Hardware& hardware);

/// What the kernel's block must be a multiple of.
[[nodiscard]] Extent blockUnitOf(const program::Kernel& kernel, const ChipSpec& spec);

/// For a kernel of this depth, whose blocks are a multiple of `unit` deep.
[[nodiscard]] std::vector<int> depthsToTry(int depth, int unit);

} // namespace weir::npu::u55
