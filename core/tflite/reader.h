#pragma once

#include "base/result.h"
#include "model/model.h"

#include <optional>

namespace weir::tflite {

/// Reads and validates a source or compiled model. Errors do not name the file: the caller knows it.
[[nodiscard]] Result<Model> readModel(SharedBlob file);

/// The same, but a buffer whose bytes equal `known` is not copied: its tensors share `known`.
[[nodiscard]] Result<Model> readModelSharing(SharedBlob file, SharedBlob known);

/// The model as a runtime loads it, if that is with calls that readModel() leaves out (tflite/dormant_calls.h).
[[nodiscard]] std::optional<Model> withDormantCalls(const Model& model);

/// Whether it holds `ethos-u` operators.
[[nodiscard]] bool isCompiled(const Model& model);

} // namespace weir::tflite
