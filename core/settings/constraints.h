#pragma once

#include "settings/settings.h"

#include <variant>

namespace weir {

/// A pin, or a type of operator that is kept on the CPU.
using Constraint = std::variant<Pin, OpCode>;

/// The pins, and then the types.
[[nodiscard]] std::vector<Constraint> constraintsOf(const Settings& settings);
[[nodiscard]] Settings without(Settings settings, const Constraint& constraint);

} // namespace weir
