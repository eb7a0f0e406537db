#pragma once

#include "model/tosa.h"

/// The two halves of checkNode(). Both refuse as require() does, and need the right number of operands.
namespace weir::tosa {

/// The shape that a node's inputs and attributes give to its output.
[[nodiscard]] Shape shapeOfResult(const Model& model, const Node& node);

/// For a node whose shapes are right, and whose operands are all integers.
void requireTypes(const Model& model, const Node& node);

} // namespace weir::tosa
