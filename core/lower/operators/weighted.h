#pragma once

#include "lower/window.h"

/// What the operators with constant weights share (docs/hardware/lowering.md, section 3.1).
namespace weir::lower {

/// Where an operator has its operands, and how the reference works out its scales.
struct Weighted {
    std::size_t data = 0;
    std::size_t weights = 1;
    std::size_t bias = 2;
    int channelAxis = 0; ///< Of the weights.
    bool isMatrixProduct = false;

    /// Types, scales, weights and biases. They include the two that follow.
    [[nodiscard]] std::vector<Condition> conditions() const;
    [[nodiscard]] std::vector<Condition> numericConditions() const; ///< For constant weights and biases.
    [[nodiscard]] Condition factorCondition() const;

    /// A kernel with its formats, rounding, clamp and scale records, but no filter or window.
    [[nodiscard]] Compute kernel(const Site& site, int channels) const;
};

/// The limits on a filter's window, which `fault` applies.
[[nodiscard]] Condition filterFits(std::function<Finding(const Site&)> fault);

/// The elements of a constant, less its zero point.
[[nodiscard]] weights::Values centredValuesOf(const Tensor& weights);

/// The reference multiplies the two scales in single precision for some operators.
[[nodiscard]] double mixedFactor(float input, float weights, float output);

/// A depthwise kernel that sums a window of each channel.
[[nodiscard]] Compute summingKernel(const program::Window& window, int channels, Format input, Format output,
                                    weights::ScaleRecord record = {},
                                    program::Rounding rounding = program::Rounding::Natural);

/// Emits a convolution between NHWC arrays. Folds a PAD or a shuffle of the input into it, and width into depth.
void convolve(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Array& output);

/// Multiplies the last dimension of `input` by a matrix, which is a 1x1 filter.
void multiplyRows(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Array& output);

} // namespace weir::lower
