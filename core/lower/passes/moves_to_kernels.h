#pragma once

#include "lower/kernels/elementwise.h"

namespace weir::lower {

/// Starts a kernel's input and output at the two ends of a move.
void placeAtEnds(Compute& kernel, const Move& move);

/// A kernel on the move's stored values, with its table or clamp, placed at its ends.
[[nodiscard]] Compute copyingKernel(const Move& move, const KernelSpec& spec);

/// The kernels of a move that rearranges nearby bytes, as convolutions with weights of 0 and 1, if that is faster than
/// copying them one by one. Otherwise none.
[[nodiscard]] std::vector<Compute> shufflingKernels(const Capabilities& capabilities, const Move& move);

} // namespace weir::lower
