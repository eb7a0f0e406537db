#pragma once

#include "verify/compare/sightings.h"
#include "verify/verification.h"

namespace weir::verify {

/// Whether it is int32 arithmetic, whose result C++ leaves undefined if it overflows.
[[nodiscard]] bool isPlainArithmetic(const Model& graph, const Operator& op);

/// The first layer on the way to the `wrong` tensors of which neither the result nor anything made from it was seen
/// right, and the command at which it goes wrong. `program` may be null.
[[nodiscard]] FirstDifference blame(const Model& source, const Model& compiled, const std::vector<TensorId>& wrong,
                                    const Sightings& sightings, const program::Program* program);

} // namespace weir::verify
