#pragma once

#include "verify/compare/differences.h"
#include "verify/compare/observed_tensors.h"

namespace weir::verify {

/// Whether it is int32 arithmetic, whose result C++ leaves undefined if it overflows.
[[nodiscard]] bool isInt32Arithmetic(const Model& graph, const Operator& op);

/// The first layer on the way to the `wrong` tensors of which neither the result nor anything made from it was seen
/// right, and the command at which it goes wrong. `program` may be null.
[[nodiscard]] FirstDifference findFirstDifference(const Model& source, const Model& compiled,
                                                  const std::vector<TensorId>& wrong, const ObservedTensors& observed,
                                                  const program::Program* program, bool saturatesInt32);

} // namespace weir::verify
