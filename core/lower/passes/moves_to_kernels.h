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

/// Roughly how many cycles the better of those and a plain copy takes.
[[nodiscard]] std::int64_t cyclesOfShuffle(const Capabilities& capabilities, const Move& move);

/// A transposition with a long axis that no tile divides, as a part that one does and the rest. Otherwise none.
[[nodiscard]] std::vector<Move> partsForTiles(const Move& move);

/// The kernels of a move that changes which axis is innermost, if tiles make that faster than a shuffle. Otherwise
/// none.
[[nodiscard]] std::vector<Compute> transposingKernels(WorkingGraph& graph, const Move& move);

/// Whether that would give any, for the move or for the larger of its parts.
[[nodiscard]] bool gainsByTiles(const Capabilities& capabilities, const Move& move);

} // namespace weir::lower
