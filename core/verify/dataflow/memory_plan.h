#pragma once

#include "verify/common/compiled_file.h"

namespace weir::verify {

/// `plan`: what the runtime and the driver need of the offsets, and never check (docs/hardware/container.md, 5).
void checkMemoryPlan(const Model& compiled, const CompiledFile& file, FindingsLog& log);

} // namespace weir::verify
