#pragma once

#include "verify/compute/pixels.h"

/// The sums of a convolution, a depthwise convolution or a matrix product. Inputs have lost their zero points and have
/// been upscaled, and no weight exceeds 255 in magnitude.
namespace weir::verify {

/// The weights of all cores, laid out for the loops that use them.
struct PackedWeights {
    /// Dense: for each output channel, up to a multiple of 4, `stride` values as [height][width][inputs] and zeros.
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

struct Convolution {
    const program::Kernel& kernel;
    const DenseTensor& input;
    const PackedWeights& weights;
    const Task& task;
};

/// Takes the sums of one output pixel, and may change them. It is called on several threads.
using PixelSums = std::function<void(std::int64_t pixel, std::span<std::int64_t> sums)>;

void sumProducts(const Convolution& convolution, const PixelSums& take);

/// The quick way, for where the weights and scales show that no sum can leave 30 bits, and the rounding is plain DOUBLE
/// or NATURAL. It puts scaled results in `output`, and has `finish` make stored values of them, some at a time.
/// Elsewhere it returns false, and does nothing.
bool convolveNarrowly(const Convolution& convolution, std::span<const ChannelScale> scales, DenseTensor& output,
                      const std::function<void(std::span<std::int32_t>)>& finish);

} // namespace weir::verify
