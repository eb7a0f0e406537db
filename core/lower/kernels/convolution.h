#pragma once

#include "lower/arrays/builder.h"

/// Kernels with constant weights. Each takes a `kernel` with its formats, rounding, clamp, scale records and window.
namespace weir::lower {

/// A depthwise kernel that sums a window of each channel.
[[nodiscard]] Compute summingKernel(const program::Window& window, int channels, ElementFormat input,
                                    ElementFormat output, weights::ScaleRecord record = {},
                                    program::Rounding rounding = program::Rounding::Natural);

/// Emits a convolution between NHWC arrays. Folds a PAD or a shuffle of the input into it, and width into depth.
void convolve(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Array& output);

/// Multiplies the last dimension of `input` by a matrix, which is a 1x1 filter.
void multiplyRows(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Array& output);

/// Emits a convolution in groups, of which `filter` has one's input channels. Neighbouring groups share a kernel.
void convolveGroups(Builder& builder, const Compute& kernel, const weights::Filter& filter, Array input,
                    const Array& output);

} // namespace weir::lower
