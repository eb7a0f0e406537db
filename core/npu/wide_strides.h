#pragma once

#include "npu/kernel_plan.h"

/// The kernels that do the work of one whose stride is beyond the hardware's.
namespace weir::npu {

struct KernelPart {
    program::Kernel kernel; ///< Without weights.
    Range rows;             ///< Of the whole kernel's output.
    int firstColumn = 0;
    Range channels;
    int phase = 0; ///< Its number.
};

/// `whole` has had its setup applied, and its output is not rearranged. In phases, each block is made on its own, by
/// one kernel for each phase that reaches the input. Where the rows' stride is wide and not in phases, each row is.
[[nodiscard]] std::vector<KernelPart> partsOf(const program::Kernel& whole, const KernelSetup& setup, int maxStride);

/// A kernel like the largest of those, but for its size, which stays the whole's unless it makes a row at a time.
[[nodiscard]] program::Kernel largestPartOf(program::Kernel whole, program::PhaseSteps steps, int maxStride);

} // namespace weir::npu
