#pragma once

#include "lower/lower.h"

namespace weir::lower::tflite {

/// Works out the tensors that do not depend on the model's inputs, such as the target of a dynamic-batch
/// Flatten, and makes them constants of `graph`. Returns which operators that replaced.
[[nodiscard]] IdVector<OperatorId, bool> foldConstants(Model& model, const LoweringSettings& settings,
                                                       const Task& task);

} // namespace weir::lower::tflite
