#pragma once

#include "model/model.h"

namespace weir {

/// Roughly how long the reference kernels take over an operator, in the time of one 8-bit product of a convolution.
/// Subgraphs that it calls are not counted. Its tensors must have passed validation.
[[nodiscard]] double workOf(const Model& graph, const Operator& op);

/// The sum over a subgraph's operators, less those that run command streams.
[[nodiscard]] double workOf(const Model& model, const Subgraph& graph);

/// The bytes of its constants, with those that tensors share counted once.
[[nodiscard]] Bytes constantBytesOf(const Model& graph);

} // namespace weir
