#pragma once

#include "base/geometry.h"

#include <array>

namespace weir::program {

/// Which of a result's height, width and channels become its rows, columns and channels as it is stored.
enum class AxisOrder : std::uint8_t { Hwc, Whc, Hcw, Wch, Chw, Cwh };

/// The axis of a result that is stored from its end.
enum class Reversal : std::uint8_t { None, Rows, Columns, Channels };

/// Something for each axis of a result as it is computed, put in the order in which the axes are stored.
template <typename T>
[[nodiscard]] constexpr std::array<T, 3> inStoredOrder(T h, T w, T c, AxisOrder order)
{
    switch (order) {
    case AxisOrder::Whc: return {w, h, c};
    case AxisOrder::Hcw: return {h, c, w};
    case AxisOrder::Wch: return {w, c, h};
    case AxisOrder::Chw: return {c, h, w};
    case AxisOrder::Cwh: return {c, w, h};
    default: return {h, w, c};
    }
}

[[nodiscard]] constexpr Extent storedSize(Extent computed, AxisOrder order)
{
    const auto [height, width, depth] = inStoredOrder(computed.height, computed.width, computed.depth, order);
    return {height, width, depth};
}

} // namespace weir::program
