#pragma once

#include "compiler/compilation.h"

/// The same commands and constants in the other wrappings that Vela offers (docs/hardware/container.md).
namespace weir::app {

/// The compilation, with COP2 payloads in its file.
[[nodiscard]] Result<SharedCompilation> withCop2(const Compilation& compilation);

/// The `.npz` of section 6.1. Fails unless the whole model is one NPU operator.
[[nodiscard]] Result<Blob> rawArchive(const Compilation& compilation);

} // namespace weir::app
