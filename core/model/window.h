#pragma once

#include "model/model.h"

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

} // namespace weir
