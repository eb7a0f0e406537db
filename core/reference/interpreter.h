#pragma once

#include "base/result.h"
#include "base/task.h"
#include "model/model.h"

namespace weir::reference {

/// The outputs of one operator without state, by TensorFlow Lite's reference arithmetic. `inputs` matches
/// `op.inputs`, constants included; an omitted one is empty. Fails for an operator or type that has no kernel here.
[[nodiscard]] Result<std::vector<Blob>> runOperator(const Subgraph& graph, const Operator& op,
                                                    const std::vector<BlobView>& inputs);

/// The model's outputs for one inference from reset state.
[[nodiscard]] Result<std::vector<Blob>> runModel(const Model& model, const std::vector<Blob>& inputs,
                                                 const Task& task = {});

} // namespace weir::reference
