#pragma once

#include "lower/kernels/elementwise.h"

/// The operands of a TileRecipe's steps.
namespace weir::lower {

/// One matrix of a batch of the shape `batch`, to which the array's leading dimensions are broadcast.
[[nodiscard]] Array matrixOf(Builder& builder, const Array& array, const Shape& batch, int index);

/// [count, rows, columns], where matrix i is `matrix` rotated by i places along one dimension. They overlap in one
/// copy, in which that dimension begins again after its end.
[[nodiscard]] Array rotationsOf(Builder& builder, const Array& matrix, int dimension, int count);

/// The elements of an array that meet a tile in an elementwise operation, whose result has the shape `result`.
[[nodiscard]] Array operandOfTile(Builder& builder, const Array& array, const Shape& result, int matrix, Slice rows);

/// Lets a mask or a bias be applied to the scores of attention tile by tile.
void noteTilesOfBinary(Builder& builder, const KernelSpec& spec, const std::array<Array, 2>& operands,
                       const Array& output);

} // namespace weir::lower
