#pragma once

#include "base/result.h"
#include "model/model.h"

namespace weir {

/// Checks that a model means something, so that later stages need not:
///
/// - Every index is in range, and every size within model/limits.h.
/// - A constant has the bytes that its shape needs. Scales are positive and finite, and zero points fit their type.
/// - A tensor is written once, before it is read.
/// - The operands of each operator that Weir has a kernel for agree in number, shape and type (model/shapes.h).
[[nodiscard]] Result<> validate(const Model& model);

/// The first three of those, and then the last. Between the two, open shapes can be worked out.
[[nodiscard]] Result<> validateWiring(const Model& model);
[[nodiscard]] Result<> validateOperators(const Model& model);

/// Fails if a size is negative or beyond the limits. Until it has passed, Tensor::bytes() may overflow.
[[nodiscard]] Result<> checkShape(const Tensor& tensor);

/// The same, and its data and quantisation.
[[nodiscard]] Result<> checkTensor(const Tensor& tensor);

/// Such as "tensor 3 ('conv/weights')".
[[nodiscard]] std::string describe(const Model& graph, TensorId id);

/// Such as "operator 5 (CONV_2D)".
[[nodiscard]] std::string describe(const Model& graph, OperatorId id);

} // namespace weir
