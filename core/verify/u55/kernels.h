#pragma once

#include "verify/compute/products.h"
#include "verify/u55/output_stage.h"

/// What each kind of kernel computes (docs/hardware/arithmetic.md, sections 3 to 5). Inputs have lost their zero
/// points and have been upscaled. The output has its size, and gets stored values.
namespace weir::verify::u55 {

struct KernelRun {
    const program::Kernel& kernel;
    const DenseTensor& input;
    const OutputStage& stage;
    DenseTensor& output;
    const Task& task;

    /// Reports a sum that the kernel's accumulators cannot hold.
    void checkAccumulators(std::span<const std::int64_t> sums) const;
};

void convolve(const KernelRun& run, const PackedWeights& weights, std::span<const ChannelScale> scales);
void pool(const KernelRun& run);

/// `second` is 1x1x1 for a scalar, and unused by a mode with one input.
void applyElementwise(const KernelRun& run, const DenseTensor& second);

} // namespace weir::verify::u55
