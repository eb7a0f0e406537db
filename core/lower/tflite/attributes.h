#pragma once

#include "program/arithmetic.h"
#include "reference/fixed_point.h"

/// TFLite's real scales and its options, in the hardware's forms (docs/hardware/lowering.md, section 1).
namespace weir::lower::tflite {

/// For a multiplier that is not negative.
[[nodiscard]] program::Scale scaleOf(reference::Multiplier multiplier);

/// Q: a 31-bit multiplier.
[[nodiscard]] program::Scale scaleOf(double real);

/// Gives each operand a scale of its own, which it takes as if it had first been shifted left by `headroom`.
void setOperandScales(program::Arithmetic& arithmetic, double left, double right, int headroom);

/// The stored values that an activation lets through to a tensor.
[[nodiscard]] ValueRange clampOf(FusedActivation activation, const Tensor& output);

/// The window of a convolution or pool with these taps. `padAfter` is left for slideWindow() to work out.
[[nodiscard]] program::Window windowOf(const Options& options, int height, int width, const Shape& input);

} // namespace weir::lower::tflite
