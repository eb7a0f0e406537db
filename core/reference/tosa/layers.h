#pragma once

#include "model/tosa.h"

/// TOSA's integer profile and its int16 extension, one operator at a time, as the specification defines them.
namespace weir::reference::tosa {

/// Runs each node of a layer in turn. `inputs` matches `op.inputs`. Fails for floats, and where the values break a rule
/// that leaves the result unpredictable.
[[nodiscard]] Result<Blob> runLayer(const Model& model, const Operator& op, const std::vector<BlobView>& inputs);

/// Makes constants of the results of layers that read only constants, and takes those layers out. One that makes an
/// output of the model, or much more than it reads, stays.
void foldConstantLayers(Model& model);

} // namespace weir::reference::tosa
