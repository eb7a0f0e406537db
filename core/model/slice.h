#pragma once

#include "model/operands.h"

namespace weir {

/// What a slice takes from one axis of its input: `count` positions, from `begin`, `step` apart.
struct SliceAxis {
    int begin = 0;
    int count = 0;
    int step = 1; ///< Negative to run backwards; 1 where there are fewer than two positions.
};

struct ResolvedSlice {
    std::vector<SliceAxis> axes; ///< One for each axis of the input.
    Shape shape;                 ///< The counts, without shrunken axes and with new ones.
};

/// Resolves the masks, negative indices and open ends of a SLICE or STRIDED_SLICE whose bounds are known.
///
///     resolveSlice({graph, op})
[[nodiscard]] Result<ResolvedSlice> resolveSlice(const Operands& slice);

} // namespace weir
