#pragma once

#include "verify/compute/products.h"
#include "verify/u85/output_stage.h"

/// What each kind of kernel computes (docs/hardware/u85/arithmetic.md). Inputs have lost their zero points.
namespace weir::verify::u85 {

struct KernelRun {
    const program::Kernel& kernel;
    const DenseTensor& input;       ///< 1x1x1 for a scalar, as `secondInput` is.
    const DenseTensor& secondInput; ///< An operand, or the weights of a matrix product.
    const OutputStage& stage;
    const Task& task;
};

/// What a kernel that accumulates has besides.
struct Accumulation {
    std::span<const ChannelScale> scales; ///< One for each channel, unless the sums are kept.
    WideTensor& sums;                     ///< What they start from, unless that is nothing; and where they are kept.
};

void convolve(const KernelRun& run, const Accumulation& accumulation, const PackedWeights& weights);
void multiplyMatrices(const KernelRun& run, const Accumulation& accumulation);
void pool(const KernelRun& run, const Accumulation& accumulation);
void resize(const KernelRun& run);
void applyElementwise(const KernelRun& run);

} // namespace weir::verify::u85
