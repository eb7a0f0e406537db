#pragma once

#include "model/model.h"

namespace weir::tflite {

/// A .tflite file for a model that was built in memory. It is not validated, so a test can write a damaged one.
/// Inputs and outputs that have a `signatureName` make up a signature, by default "serving_default".
[[nodiscard]] Blob writeModel(const Model& model);

} // namespace weir::tflite
