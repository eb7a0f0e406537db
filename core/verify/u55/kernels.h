#pragma once

#include "base/task.h"
#include "verify/common/tracked_memory.h"
#include "verify/u55/output_stage.h"

/// What each kind of kernel computes (docs/hardware/arithmetic.md, sections 3 to 5). Inputs have lost their zero
/// points and have been upscaled. The output has its size, and gets stored values.
namespace weir::verify::u55 {

/// The weights of all cores, laid out for the loops that use them.
struct PackedWeights {
    /// CONV: for each output channel, up to a multiple of 4, `stride` values as [height][width][inputs] and zeros.
    /// DEPTHWISE: [height][width][channels].
    std::vector<std::int16_t> values;
    std::int64_t stride = 0;
    std::int64_t largestSum = 0; ///< Of the magnitudes of one output channel's weights.
};

/// `cores` holds each core's weights as [outputs][height][width][inputs].
[[nodiscard]] PackedWeights packWeights(const program::Kernel& kernel,
                                        std::span<const std::vector<std::int16_t>> cores);

/// The largest magnitude that any input can give a sum, before its bias.
[[nodiscard]] std::int64_t largestSumOf(const program::Kernel& kernel, const PackedWeights& weights);

struct ChannelScale {
    std::int64_t bias = 0;
    program::Scale scale;
};

struct KernelRun {
    const program::Kernel& kernel;
    const DenseTensor& input;
    const OutputStage& stage;
    DenseTensor& output;
    const Task& task;

    /// Calls `body` for ranges of the output's pixels, on several threads if `workPerPixel` makes that pay.
    void forPixels(std::int64_t workPerPixel, const std::function<void(Interval<std::int64_t>)>& body) const;

    /// Reports a sum that the kernel's accumulators cannot hold.
    void checkAccumulators(std::span<const std::int64_t> sums) const;
};

/// The taps of one output position that are not padding, and the input position under tap 0.
struct TapRange {
    Range taps;
    int origin = 0;

    TapRange(const program::WindowAxis& axis, int output, int outputSize);
};

void convolve(const KernelRun& run, const PackedWeights& weights, std::span<const ChannelScale> scales);
void pool(const KernelRun& run);

/// `second` is 1x1x1 for a scalar, and unused by a mode with one input.
void applyElementwise(const KernelRun& run, const DenseTensor& second);

} // namespace weir::verify::u55
