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

/// What they take on for one inference, as workOf() counts it: a minute or two.
inline constexpr double inferenceWork = 1e12;

/// Kernels and copies, before they are cut into stripes.
inline constexpr int npuOperations = 100'000;

/// The scheduler's time and memory grow with these two.
inline constexpr std::int64_t sharingPairs = 100'000'000; ///< Of operations that use one tensor.
inline constexpr std::int64_t livePairs = 10'000'000;     ///< Of an operation and a tensor that is live across it.

/// Of all tensors, each with a lifetime of its own. Beyond it, the tallest tensors are kept whole.
inline constexpr std::int64_t rows = std::int64_t{1} << 23;

/// The filters, scale records and constants that lowering makes, beyond those that a model's own constants need.
inline constexpr Bytes loweredBytes = Bytes{1} << 30;

/// Turns of all WHILE loops in one inference.
inline constexpr int iterations = 100'000;

/// How deep IF, WHILE and CALL_ONCE may nest.
inline constexpr int callDepth = 16;

} // namespace weir::limits
