#pragma once

#include "lower/array.h"
#include "reference/fixed_point.h"

/// Real numbers in the hardware's forms (docs/hardware/lowering.md, section 1).
namespace weir::lower {

/// For a multiplier that is not negative.
[[nodiscard]] program::Scale scaleOf(reference::Multiplier multiplier);

/// Q: a 31-bit multiplier.
[[nodiscard]] program::Scale scaleOf(double real);

/// Under natural rounding, divides a sum of `count` values with halves going away from zero.
[[nodiscard]] program::Scale dividingScale(int count);

/// The stored values that an activation lets through to a tensor.
[[nodiscard]] ValueRange clampOf(FusedActivation activation, const Tensor& output);

} // namespace weir::lower
