#pragma once

#include "model/model.h"

namespace weir::cpu {

/// Steps on one timeline through all subgraphs, both ends included. What nothing makes, such as scratch, is live from
/// step -1; what nothing uses either, at that step alone.
struct Lifetime {
    int first = -1;
    int last = -1;
};

struct Lifetimes {
    IdVector<TensorId, Lifetime> tensors;
    IdVector<OperatorId, Lifetime> operators; ///< Those of their work buffers.
};

/// As TFLite Micro counts them. A callee's steps lie within the operator that calls it.
[[nodiscard]] Lifetimes lifetimesOf(const Model& model);

} // namespace weir::cpu
