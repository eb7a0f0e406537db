#pragma once

#include "program/command.h"
#include "settings/accelerator.h"

namespace weir::emit {

/// The largest BLOCKDEP with which `kernel` reads nothing that `previous` has yet to write
/// (docs/hardware/legality.md, sections 7 and 8).
[[nodiscard]] int largestBlockDependency(const program::Kernel& previous, const program::Kernel& kernel,
                                         const AcceleratorSpec& spec);

} // namespace weir::emit
