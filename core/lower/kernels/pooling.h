#pragma once

#include "lower/kernels/elementwise.h"

/// The pools that take more than one kernel of their own kind. All arrays and shapes are NHWC.
namespace weir::lower {

/// Whether a max pool has wide strides, with which each output would take a kernel, and can do one axis at a time.
[[nodiscard]] bool takesAxesInTurn(const Capabilities& capabilities, const program::Window& window, const Shape& input,
                                   const Shape& output);

/// Emits a max pool for the rows, and then for the columns. The output is dense.
void poolAxesInTurn(Builder& builder, Compute kernel, const Array& input, const Array& output);

/// Multipliers just above the reciprocal of the number of real inputs under each window.
struct DivisorMap {
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    int shift;

    DivisorMap(const program::Window& window, const Shape& input, const Shape& output);

    /// The multiplier's excess must move no quotient as far as the next value that a sum can give.
    [[nodiscard]] bool isExact(int bits) const;
};

/// Averages padded windows of any size: it sums the elements less their zero point, and multiplies by a DivisorMap.
void averageThroughSums(Builder& builder, const program::Window& window, const Array& input, const Array& output,
                        ValueRange clamp);

/// Averages over a padded array without its border ever being made, if that can be done. `average` is the pool that
/// would do it otherwise. A pool would not count a border that became padding, but a depthwise kernel does.
[[nodiscard]] std::optional<Array> averageOverBorder(Builder& builder, const Compute& average, Array input,
                                                     const Shape& output);

} // namespace weir::lower
