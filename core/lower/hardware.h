#pragma once

#include <cstdint>

/// What one kernel can do (docs/hardware/legality.md, section 2).
namespace weir::lower::hardware {

inline constexpr int maxSize = 65536; ///< Of a height, width or depth.
inline constexpr int maxStride = 3;
inline constexpr int maxDilation = 2;
inline constexpr int maxPadBefore = 127;
inline constexpr int maxPadAfter = 255;
inline constexpr int maxFilterHeight = 64;
inline constexpr int maxFilterArea = 4096;
inline constexpr int maxPoolHeight = 256;
inline constexpr int maxPoolArea = 65536;
inline constexpr int maxPaddedAverage = 8;
inline constexpr int maxWeight = 255;
inline constexpr int maxShift = 63;
inline constexpr std::int64_t maxWeightSum = 127 * 65536; ///< Of the magnitudes, for one output channel.
inline constexpr std::int64_t maxBias = (std::int64_t{1} << 39) - 1;

} // namespace weir::lower::hardware
