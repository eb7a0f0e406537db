#pragma once

#include "lower/kernels/elementwise.h"

namespace weir::lower::tflite {

/// The kernel with a 16-bit tanh or sigmoid after it, and with their table on an NPU that has none of its own.
[[nodiscard]] KernelSpec withCurve(const Capabilities& capabilities, const KernelSpec& spec,
                                   program::ActivationFunction curve);

} // namespace weir::lower::tflite
