#pragma once

#include "base/units.h"

/// What Weir accepts. Each is well above real models, and keeps a small file from demanding gigabytes or hours.
namespace weir::limits {

inline constexpr Bytes fileBytes = Bytes{1} << 30;
inline constexpr int subgraphs = 1'000;
inline constexpr int operators = 100'000; ///< In all subgraphs.
inline constexpr int tensors = 400'000;   ///< In all subgraphs.
inline constexpr int rank = 8;
inline constexpr std::int64_t tensorElements = std::int64_t{1} << 28;
inline constexpr Bytes tensorBytes = Bytes{1} << 29;
inline constexpr Bytes allTensorBytes = Bytes{1} << 33;

/// A kernel's size, stride or dilation on one axis.
inline constexpr int windowSize = 1 << 16;

/// Values in a list of axes, sizes or positions.
inline constexpr int parameters = 1'024;

/// What the reference kernels take on, for one operator. A larger one compiles, but cannot be run or folded.
inline constexpr std::int64_t kernelElements = std::int64_t{1} << 25;
inline constexpr std::int64_t kernelSteps = std::int64_t{1} << 36; ///< Products, or values under a window.

/// Turns of all WHILE loops in one inference.
inline constexpr int iterations = 100'000;

/// How deep IF, WHILE and CALL_ONCE may nest.
inline constexpr int callDepth = 16;

} // namespace weir::limits
