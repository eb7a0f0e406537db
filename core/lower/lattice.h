#pragma once

#include "lower/array.h"

#include <array>

namespace weir::lower {

/// The positions of an elementwise operation's operands in a Lattice.
enum Role : std::uint8_t { Output, Input, Second };

struct JointAxis {
    std::int64_t size = 1;
    std::array<Bytes, 3> strides{}; ///< By Role.
};

/// The axes along which the operands of an elementwise operation step together, outermost first.
using Lattice = std::vector<JointAxis>;

/// The coarsest axes that suit all the arrays, which are listed by Role. It keeps the output's dimensions apart.
[[nodiscard]] std::optional<Lattice> latticeOf(const std::vector<Array>& arrays);

/// Puts the axes in the order of one operand's bytes, and merges those that allow it.
[[nodiscard]] Lattice simplified(Lattice lattice, Role role);

/// A lattice cut into boxes that the hardware can address.
struct Tiling {
    JointAxis y;
    JointAxis x;
    JointAxis depth;
    Lattice loops; ///< One kernel for each position.

    [[nodiscard]] std::int64_t kernels() const;
};

/// `elementBytes` is by Role. Axes on which the input repeats become loops, as only the second input can broadcast.
[[nodiscard]] Tiling tilingOf(Lattice lattice, std::array<int, 3> elementBytes);

/// Copies of `prototype`, whose views say where each operand starts, that cover the tiling between them.
[[nodiscard]] std::vector<Compute> kernelsOf(const Tiling& tiling, const Compute& prototype);

} // namespace weir::lower
