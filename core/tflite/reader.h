#pragma once

#include "base/result.h"
#include "model/model.h"

namespace weir::tflite {

/// Reads and validates a source or compiled model. Errors do not name the file: the caller knows it.
[[nodiscard]] Result<Model> readModel(SharedBlob file);

/// Whether it holds `ethos-u` operators.
[[nodiscard]] bool isCompiled(const Model& model);

} // namespace weir::tflite
