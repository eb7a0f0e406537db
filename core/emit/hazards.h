#pragma once

#include "program/program.h"

namespace weir::emit {

/// Adds the waits that a stream needs and no others, and sets each kernel's BLOCKDEP: the largest that is safe, or 0
/// without `overlapKernels` (docs/hardware/legality.md, sections 6 to 8).
[[nodiscard]] std::vector<program::Command> resolveHazards(std::vector<program::Command> commands,
                                                           const AcceleratorSpec& spec, bool overlapKernels);

} // namespace weir::emit
