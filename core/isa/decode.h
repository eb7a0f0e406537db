#pragma once

#include "base/result.h"
#include "isa/program.h"

namespace weir::isa {

/// The program of a compiled model, ours or Vela's. It has no notes.
[[nodiscard]] Result<Program> readProgram(const Model& compiled);

} // namespace weir::isa
