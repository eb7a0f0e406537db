#pragma once

#include "lower/arrays/array.h"

#include <array>

namespace weir::lower {

/// The positions of an elementwise operation's operands in a LoopNest.
enum OperandRole : std::uint8_t { Output, Input, Second };

/// How often it turns, and how far each operand moves with a turn.
struct Loop {
    std::int64_t size = 1;
    std::array<Bytes, 3> strides{}; ///< By OperandRole.
};

/// The axes along which the operands of an elementwise operation step together, outermost first.
using LoopNest = std::vector<Loop>;

/// The coarsest axes that suit all the arrays, which are listed by OperandRole. It keeps the output's dimensions apart.
[[nodiscard]] std::optional<LoopNest> loopNestOf(const std::vector<Array>& arrays);

/// Puts the axes in the order of one operand's bytes, and merges those that allow it.
[[nodiscard]] LoopNest simplified(LoopNest nest, OperandRole role);

/// A loop nest cut into boxes that the hardware can address.
struct Tiling {
    Loop y;
    Loop x;
    Loop depth;
    LoopNest loops;  ///< One kernel for each position.
    int maxSize = 0; ///< A longer axis is cut into pieces of this size.

    [[nodiscard]] std::int64_t kernels() const;
};

/// `elementBytes` is by OperandRole. Axes on which the input repeats become loops, unless it too can broadcast.
[[nodiscard]] Tiling tilingOf(const Capabilities& capabilities, LoopNest nest, std::array<int, 3> elementBytes,
                              bool broadcastsInput = false);

/// Copies of `prototype`, whose views say where each operand starts, that cover the tiling between them.
[[nodiscard]] std::vector<Compute> kernelsOf(const Tiling& tiling, const Compute& prototype);

} // namespace weir::lower
