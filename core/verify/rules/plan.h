#pragma once

#include "verify/rules/compiled_file.h"

namespace weir::verify {

/// `plan`: what the runtime and the driver need of the offsets, and never check (docs/hardware/container.md, 5).
void checkPlan(const Model& compiled, const CompiledFile& file, Log& log);

} // namespace weir::verify
