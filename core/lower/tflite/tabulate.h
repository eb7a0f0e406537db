#pragma once

#include "lower/arrays/working_graph.h"
#include "model/model.h"

/// Has the reference kernels work out what elementwise operators do to given values.
namespace weir::lower::tflite {

/// What some operators, listed in the order in which they run, make of each byte of `source`. Their other inputs are
/// constants with one value throughout.
[[nodiscard]] std::shared_ptr<const ByteMap> tabulate(const Model& model, const std::vector<Operator>& operators,
                                                      TensorId source);

/// The same for some values of `source`, of any type. Nothing if the reference kernels refuse.
[[nodiscard]] std::optional<Blob> evaluate(const Model& model, const std::vector<Operator>& operators, TensorId source,
                                           const Blob& bytes);

} // namespace weir::lower::tflite
