#pragma once

#include "lower/kernels/elementwise.h"

namespace weir::lower {

[[nodiscard]] Array withLastTwoSwapped(Builder& builder, const Array& array);

/// output[..., r, n] = the sum over k of left[..., r, k] * right[..., n, k], for operands that are both computed. It
/// takes a multiplication and a `sum` for each row or column of the result, whichever are fewer.
void multiplyVariables(Builder& builder, const KernelSpec& sum, Array left, Array right, Array output);

} // namespace weir::lower
