#pragma once

#include "model/model.h"

namespace weir::verify {

/// Values for a tensor that suit the operators of `graph` that read it. The same on every machine.
[[nodiscard]] Blob randomValues(const Model& graph, TensorId id, std::uint64_t seed);

/// Values that depend on nothing but the tensor's type and size, and the seed. Plain integers are 0.
[[nodiscard]] Blob randomValues(const Tensor& tensor, std::uint64_t seed);

} // namespace weir::verify
