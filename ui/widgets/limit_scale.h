#pragma once

#include "ui/state/search_cache.h"

namespace weir::ui {

/// The logarithmic axis along which the limit is dragged, with some room beyond the schedules.
struct LimitScale {
    double least = 1;
    double most = 2;

    LimitScale() = default;

    /// For sizes from `smallest` to `largest`.
    LimitScale(Bytes smallest, Bytes largest);

    /// To a multiple of a power of two that is about a hundredth of it.
    [[nodiscard]] static Bytes rounded(double bytes);

    /// From 0 to 1.
    [[nodiscard]] double fractionOf(Bytes bytes) const;

    [[nodiscard]] double bytesAt(double fraction) const;

    /// Sizes to number the axis with, at least `gap` of its length apart: powers of two, and what fits between them.
    [[nodiscard]] std::vector<Bytes> roundSizes(double gap) const;

    /// The size of a schedule if one is within `reach` of the fraction; otherwise a round number.
    [[nodiscard]] Bytes limitAt(double fraction, const FrontierPoints& frontier, double reach) const;
};

} // namespace weir::ui
