#pragma once

#include "base/result.h"
#include "model/model.h"

#include <optional>

namespace weir::tflite {

/// Reads and validates a file that formats::recognise() has found to be a .tflite. Tensors whose bytes equal `known`
/// share it.
[[nodiscard]] Result<Model> readModel(SharedBlob file, SharedBlob known);

/// The model as a runtime loads it, if that is with calls that readModel() leaves out (tflite/dormant_calls.h).
[[nodiscard]] std::optional<Model> withDormantCalls(const Model& model);

} // namespace weir::tflite
