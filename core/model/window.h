#pragma once

#include "base/geometry.h"
#include "model/model.h"

#include <algorithm>

namespace weir {

/// How a convolution or pool moves along one axis.
struct AxisWindow {
    int kernel = 1;
    int stride = 1;
    int dilation = 1;

    /// The dilated kernel's size.
    [[nodiscard]] constexpr std::int64_t reach() const { return std::int64_t{kernel - 1} * dilation + 1; }
};

struct AxisPadding {
    int outputs = 0;
    int before = 0;
    int after = 0; ///< Only what the last window reaches.
};

/// For a transposed convolution, give the size of its output as `inputs`.
[[nodiscard]] constexpr AxisPadding padAxis(int inputs, AxisWindow window, PaddingMode mode)
{
    const std::int64_t starts = mode == PaddingMode::Same ? inputs : inputs - window.reach() + 1;
    const std::int64_t outputs = starts > 0 ? ceilDiv(starts, window.stride) : 0;
    const std::int64_t excess = (outputs - 1) * window.stride + window.reach() - inputs;
    const std::int64_t total = excess > 0 && outputs > 0 ? excess : 0;
    return {static_cast<int>(outputs), static_cast<int>(total / 2), static_cast<int>(total - total / 2)};
}

/// Without those at either end that lie in the padding for every output, as the outer columns of a 3x3 filter do on an
/// image that is one pixel wide.
[[nodiscard]] constexpr Range usedTaps(int inputs, AxisWindow window, PaddingMode mode)
{
    const AxisPadding padding = padAxis(inputs, window, mode);
    const std::int64_t alwaysBefore = padding.before - std::int64_t{padding.outputs - 1} * window.stride;
    const auto first = static_cast<int>(std::max<std::int64_t>(alwaysBefore, 0) / window.dilation);
    const std::int64_t end = ceilDiv(std::int64_t{inputs} + padding.before, std::int64_t{window.dilation});
    return {first, static_cast<int>(std::min<std::int64_t>(window.kernel, end))};
}

/// Of a CONV_2D's or a DEPTHWISE_CONV_2D's filter, along the height and the width.
[[nodiscard]] inline std::pair<Range, Range> usedTapsOf(const Options& options, const Shape& input, const Shape& filter)
{
    return {usedTaps(input[1], {filter[1], options.strideHeight, options.dilationHeight}, options.padding),
            usedTaps(input[2], {filter[2], options.strideWidth, options.dilationWidth}, options.padding)};
}

} // namespace weir
