#pragma once

#include "model/model.h"

#include <optional>

/// What a runtime reads from a model's file, and a Model does not hold.
namespace weir::tflite {

/// The memory plan as it is stored: an offset or -1 for each tensor, subgraph after subgraph. Empty if the file has
/// none, or one of the wrong length.
[[nodiscard]] std::vector<Bytes> storedPlanOf(const Model& model);

/// A number from a custom operator's options, if they are a sound FlexBuffer map that has it.
[[nodiscard]] std::optional<std::int64_t> customOptionOf(const Model& model, OperatorId op, const char* key);

} // namespace weir::tflite
