#pragma once

#include "model/model.h"

#include <set>

/// Who reads and writes what in a model's first subgraph. Dropped operators do not count.
namespace weir::edit {

[[nodiscard]] std::vector<OperatorId> liveOperatorsOf(const Model& model);
[[nodiscard]] std::vector<OperatorId> readersOf(const Model& model, TensorId tensor);

/// None for an input or a constant.
[[nodiscard]] OperatorId writerOf(const Model& model, TensorId tensor);

/// These tensors, and all that is computed from them within one inference.
[[nodiscard]] std::set<TensorId> withDescendants(const Model& model, const std::vector<TensorId>& tensors);

/// The new shape is fixed, whatever the file left open.
void setShape(Tensor& tensor, Shape shape);

} // namespace weir::edit
