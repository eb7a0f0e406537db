#pragma once

#include "compiler/compilation.h"

namespace weir::report {

/// What `--output-format raw` writes. Fails unless the whole model is one NPU operator.
[[nodiscard]] Result<Blob> rawArchive(const Compilation& compilation);

} // namespace weir::report
