#pragma once

#include "lower/arrays/builder.h"

namespace weir::lower {

/// The input of a reduction, arranged so that the reduced axes lie under a window.
struct ReductionLayout {
    Array image; ///< NHWC. Each window covers its whole width, and its whole height if `spansHeight`.
    bool spansHeight = false;
    bool isInnermost = false; ///< The reduced values are adjacent, so the image has depth 1.
    Shape kept;               ///< The other dimensions, in the order of the image.
    std::vector<int> order;   ///< Takes an array of the shape `kept` to the order of the operator's output.

    /// Follows the input's layout, so that a TRANSPOSE before the reduction costs nothing.
    ReductionLayout(Builder& builder, const Array& input, const std::vector<bool>& isReduced, int tallestWindow);

    /// Lets results that lie side by side count as channels, up to this many.
    void deepen(int deepest);

    [[nodiscard]] int count() const { return window().y.taps * window().x.taps; }
    [[nodiscard]] program::Window window() const;
    [[nodiscard]] Shape resultShape() const;

    /// An array of resultShape(), with the dimensions that stay in the order that they had in the input.
    [[nodiscard]] Array inInputOrder(const Array& result) const { return transposed(result.reshaped(kept), order); }
};

} // namespace weir::lower
