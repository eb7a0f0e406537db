#pragma once

#include "lower/kernels/elementwise.h"

/// For an NPU with kernels that resize (docs/hardware/u85/lowering.md).
namespace weir::lower {

/// The axis in its lowest terms, if the hardware's fields hold that and its outputs stay within the input.
[[nodiscard]] std::optional<program::ResizeAxis> fittedResizeAxis(const Capabilities& capabilities,
                                                                  program::ResizeAxis axis, int outputs);

/// The input that the hardware takes as the nearest, for each output.
[[nodiscard]] std::vector<int> nearestInputsOf(const program::ResizeAxis& axis, int outputs);

/// Resizes the stored values of an NHWC array, along its rows and its columns. A blend's denominators are powers of
/// two, and it divides by them. With `shift`, it divides the weighted sums by that power instead, with halves going up.
void resizeInto(Builder& builder, program::KernelKind kind, const std::array<program::ResizeAxis, 2>& axes,
                const Array& input, const Array& output, std::optional<int> shift = {});

[[nodiscard]] KernelSpec nearestResize();

} // namespace weir::lower
