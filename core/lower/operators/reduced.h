#pragma once

#include "lower/window.h"

namespace weir::lower {

/// The input of a reduction, arranged so that the reduced axes lie under a window.
struct Reduced {
    Array image; ///< NHWC. Each window covers its whole width, and its whole height if `spansHeight`.
    bool spansHeight = false;
    bool isInnermost = false; ///< The reduced values are adjacent, so the image has depth 1.
    Shape kept;               ///< The other dimensions, in the order of the image.
    std::vector<int> order;   ///< Takes an array of the shape `kept` to the order of the operator's output.

    /// Follows the input's layout, so that a TRANSPOSE before the reduction costs nothing.
    Reduced(Builder& builder, const Site& site, const Array& input, int tallestWindow);

    [[nodiscard]] int count() const { return window().y.taps * window().x.taps; }
    [[nodiscard]] program::Window window() const;
    [[nodiscard]] Shape resultShape() const;

    /// Makes an array of resultShape() the operator's output.
    void define(Builder& builder, const Site& site, const Array& result) const;
};

/// The number of values that go into each result.
[[nodiscard]] std::int64_t reducedCount(const Site& site);

/// Axes are constant, and at most `most` values go into each result.
[[nodiscard]] std::vector<Condition> reductionConditions(std::vector<Condition> first, int most);

} // namespace weir::lower
