#pragma once

#include "base/geometry.h"

namespace weir::program {

/// Which of a result's height, width and channels become its rows, columns and channels as it is stored.
enum class AxisOrder : std::uint8_t { Hwc, Whc, Hcw, Wch, Chw, Cwh };

[[nodiscard]] constexpr Extent storedSize(Extent computed, AxisOrder order)
{
    const auto [h, w, c] = computed;
    switch (order) {
    case AxisOrder::Whc: return {w, h, c};
    case AxisOrder::Hcw: return {h, c, w};
    case AxisOrder::Wch: return {w, c, h};
    case AxisOrder::Chw: return {c, h, w};
    case AxisOrder::Cwh: return {c, w, h};
    default: return computed;
    }
}

} // namespace weir::program
