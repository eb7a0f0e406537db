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

    /// From 0 to 1.
    [[nodiscard]] double fractionOf(Bytes bytes) const;

    /// The size of a schedule if one is within `reach` of the fraction; otherwise a round number.
    [[nodiscard]] Bytes limitAt(double fraction, const FrontierPoints& frontier, double reach) const;
};

} // namespace weir::ui
