#pragma once

#include "base/result.h"
#include "model/model.h"

namespace weir::edit {

/// The tensor that a user means by "#12", by its name, or by the short name of the layer that makes it. The error
/// offers the nearest name, or lists the tensors that share this one.
[[nodiscard]] Result<TensorId> findTensor(const Model& model, std::string_view text);

/// What findTensor() reads back: the name where that is short, plain and unambiguous, and otherwise "#12".
[[nodiscard]] std::string spellTensor(const Model& model, TensorId tensor);

} // namespace weir::edit
