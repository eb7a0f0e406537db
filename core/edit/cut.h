#pragma once

#include "model/model.h"

namespace weir::edit {

/// Makes these tensors the model's first outputs, followed by those old ones that do not depend on them. Drops the
/// operators that neither the outputs nor their state need, and returns how many. Refuses as require() does.
///
///     x -> CONV -> a -> SOFTMAX -> y   cut at a, becomes   x -> CONV -> a
int cutModel(Model& model, const std::vector<TensorId>& tensors);

} // namespace weir::edit
