#pragma once

#include "model/model.h"

/// The kernels that TFLite Micro had in August 2026, and the types that they take.
namespace weir::cpu {

/// As the resolver's method spells it after "Add". Empty if there is no kernel.
[[nodiscard]] std::string_view kernelNameOf(const Operator& op);

/// What the operator's kernel does not take, such as "uint8" or "int64 indices". Empty if it takes all.
[[nodiscard]] std::string refusedOperandsOf(const Model& graph, const Operator& op);

} // namespace weir::cpu
