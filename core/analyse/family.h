#pragma once

#include "model/model.h"
#include "program/command.h"

namespace weir::analyse {

/// Operators that do like work, and so share a colour.
enum class Family : std::uint8_t {
    Convolution,
    Depthwise,
    Dense, ///< Also matrix products and recurrent cells.
    Pool,  ///< Also reductions.
    Activation,
    Elementwise,
    Movement,
    Quantisation,
    Other,
};

[[nodiscard]] Family familyOf(const Operator& op);
[[nodiscard]] Family familyOf(const program::Kernel& kernel);

} // namespace weir::analyse
