#pragma once

// The families of rules behind inferShapes(). Each returns nothing for an operator of another family.

#include "model/shapes.h"

namespace weir::shape_rules {

using Shapes = std::vector<Shape>;

/// Convolutions, pools, matrix products, resizing and the LSTM.
[[nodiscard]] Shapes ofLayer(const Operands& op);

/// Operators that only move data.
[[nodiscard]] Shapes ofMovement(const Operands& op);

/// The shape of an input that must have `rank` axes.
const Shape& shapeOfRank(const Operands& op, int position, int rank);

void requireSameType(const Tensor& one, const Tensor& other);

/// Requires that a size which was worked out in 64 bits can be one of a shape.
[[nodiscard]] int axisSize(std::int64_t size);

} // namespace weir::shape_rules
