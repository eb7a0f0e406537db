#pragma once

#include "lower/kernels/elementwise.h"

namespace weir::lower {

/// With more, a tile of scores would outweigh the one row of products that any schedule needs.
inline constexpr int usualTileRows = 128;

[[nodiscard]] Array withLastTwoSwapped(Builder& builder, const Array& array);

/// output[..., r, n] = the sum over k of left[..., r, k] * right[..., n, k], for operands that are both computed. It
/// takes a multiplication and a `sum` for each row or column of the result, whichever are fewer. If an operand has a
/// TileRecipe, as the weights of attention have, it may be computed and consumed tile by tile instead.
void multiplyVariables(Builder& builder, const KernelSpec& sum, const Array& left, const Array& right,
                       const Array& output);

/// The same with the NPU's own `product`, one for each matrix. The result is a new array of this shape and format,
/// whose rows lie as those of `left` do. So the heads of attention stay side by side, and can be made a few rows at a
/// time.
[[nodiscard]] Array multiplyNatively(Builder& builder, const KernelSpec& product, const Array& left, const Array& right,
                                     const Shape& shape, ElementFormat format);

} // namespace weir::lower
