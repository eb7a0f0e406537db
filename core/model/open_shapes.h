#pragma once

#include "model/operands.h"

namespace weir {

/// The exact shapes of an operator's outputs, where the file leaves some of their sizes open. Unlike inferShapes(), it
/// takes nothing from the stated outputs but the sizes that the file fixes. Fails with the reason if they cannot be
/// known.
[[nodiscard]] Result<std::vector<Shape>> deriveOpenShapes(const Operands& operands);

/// How many values a RANGE makes, if its inputs are known. For use within attempt().
[[nodiscard]] int rangeLength(const Operands& range);

} // namespace weir
