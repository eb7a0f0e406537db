#pragma once

#include "model/operands.h"

namespace weir {

/// The shapes that an operator's outputs must have, after checking that its inputs agree with each other. Empty if
/// Weir has no rule for the operator, or if they depend on values that are not known.
[[nodiscard]] Result<std::vector<Shape>> inferShapes(const Operands& operands);

/// Fails unless the operator's tensors agree in number, shape and type, as far as can be known.
///
/// The output of a reduction or CAST may differ from the rule by axes of size 1. The outputs of FULLY_CONNECTED and of
/// the reshaping operators need only the right number of elements, since that is all that TFLite Micro asks.
[[nodiscard]] Result<> checkOperands(const Operands& operands);

/// Empty if the two cannot be broadcast together.
[[nodiscard]] std::optional<Shape> broadcastShape(const Shape& left, const Shape& right);

/// Which axes of its input a reduction, ARG_MAX or ARG_MIN removes. For use within attempt().
[[nodiscard]] std::vector<bool> reducedAxes(const Operands& reduction);

/// Positions among the inputs of UNIDIRECTIONAL_SEQUENCE_LSTM. Gates come in the order input, forget, cell, output.
namespace lstm {
inline constexpr int gates = 4;
inline constexpr int firstWeights = 1;
inline constexpr int firstRecurrentWeights = 5;
inline constexpr int firstBias = 12;
inline constexpr int projection = 16;
inline constexpr int hiddenState = 18;
inline constexpr int cellState = 19;
inline constexpr int inputs = 24;
} // namespace lstm

} // namespace weir
