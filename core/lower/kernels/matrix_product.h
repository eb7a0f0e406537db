#pragma once

#include "lower/kernels/elementwise.h"

namespace weir::lower {

[[nodiscard]] Array withLastTwoSwapped(Builder& builder, const Array& array);

/// output[..., r, n] = the sum over k of left[..., r, k] * right[..., n, k], for operands that are both computed. It
/// takes a multiplication and a `sum` for each row or column of the result, whichever are fewer. If an operand has a
/// TileRecipe, as the weights of attention have, it may be computed and consumed tile by tile instead.
void multiplyVariables(Builder& builder, const KernelSpec& sum, const Array& left, const Array& right,
                       const Array& output);

} // namespace weir::lower
