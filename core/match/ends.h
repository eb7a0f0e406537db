#pragma once

#include "base/result.h"
#include "model/model.h"

#include <map>

namespace weir::match {

/// From a compiled file's tensors to its source's.
using TensorTies = std::map<TensorId, TensorId>;

/// Whether they have the same shape, type and quantisation.
[[nodiscard]] bool areAlike(const Tensor& a, const Tensor& b);

/// Ties the inputs and outputs of each subgraph. Those of a file whose ends were edited are inner tensors of the
/// source. Fails if the source has no tensor like one of the file's inputs or outputs.
[[nodiscard]] Result<TensorTies> tieEnds(const Model& compiled, const Model& source);

} // namespace weir::match
