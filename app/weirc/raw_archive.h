#pragma once

#include "compiler/compilation.h"

namespace weir::app {

/// The commands and constants as Vela's `.npz` (docs/hardware/container.md, section 6.1). Fails unless the whole model
/// is one NPU operator.
[[nodiscard]] Result<Blob> rawArchive(const Compilation& compilation);

} // namespace weir::app
