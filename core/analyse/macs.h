#pragma once

#include "model/model.h"
#include "program/command.h"

/// Multiply-accumulates, as a model defines them and as the NPU performs them.
namespace weir::analyse {

/// The products in the definition of an operator that runs on the NPU, those with padding included. Only operators
/// with weights and matrix products have any, whatever kernels the others become.
[[nodiscard]] std::int64_t macsOf(const Model& graph, const Operator& op);

/// The products of a kernel with its weights, including any zeros that a rewrite added.
[[nodiscard]] std::int64_t macsOf(const program::Kernel& kernel);

} // namespace weir::analyse
