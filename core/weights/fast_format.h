#pragma once

#include "weights/encode.h"

/// Weights in fields of a fixed width, which need next to no decoding (docs/hardware/u85/weights.md).
namespace weir::weights {

inline constexpr int rawFastBits = 8;

/// The fewest bits that hold each weight, and the zeros of padding: 2, 4 or 8. It is 0 if 8 are too few.
[[nodiscard]] int fastBitsOf(const Filter& filter);

/// For this many weights, padding included.
[[nodiscard]] constexpr Bytes fastStreamBytes(std::int64_t weights, int bits)
{
    constexpr Bytes unit = 32; // The header is one.
    return unit + unit * ceilDiv(weights * bits, 8 * unit);
}

/// `order` has one core, and lists `weightsPerGroup` for each `group` channels or part of that.
[[nodiscard]] SharedEncoding encodeFast(const Filter& filter, StreamOrder order, int bits, int group,
                                        std::int64_t weightsPerGroup);

} // namespace weir::weights
