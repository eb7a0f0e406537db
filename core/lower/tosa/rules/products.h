#pragma once

#include "lower/tosa/rules/rule_groups.h"

/// Products of batches of matrices: [B, R, K] by [B, N, K] gives [B, R, N].
namespace weir::lower::tosa {

struct ProductSize {
    std::int64_t matrices = 1;
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t depth = 1;
    bool hasConstantRight = false;
};

/// Says what productFault() finds.
[[nodiscard]] Sentence productRule();
[[nodiscard]] Finding productFault(const Capabilities& capabilities, const ProductSize& size);

/// The operands are int8, or int16 if the NPU has a matrix product. Only with a constant int8 `right` may each column
/// have a scale of its own.
[[nodiscard]] Array productOfMatrices(Builder& builder, const Array& left, const Array& right,
                                      const Rescaling& rescaling);

/// For a constant int8 array of [outputs, height, width, inputs], less its zero point.
[[nodiscard]] weights::Filter filterOf(Builder& builder, const Array& constant);

/// A convolution without a window. There is one bias, or one for each channel.
[[nodiscard]] Compute weightedKernel(ElementFormat input, const Rescaling& rescaling, int channels,
                                     const std::vector<std::int64_t>& biases = {0});

} // namespace weir::lower::tosa
