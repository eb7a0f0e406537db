#pragma once

#include "npu/u55/chip_spec.h"
#include "program/program.h"

namespace weir::npu::u55 {

/// Adds the waits that a stream needs and no others, and sets each kernel's BLOCKDEP: the largest that is safe, or 0
/// without `overlapKernels` (docs/hardware/legality.md, sections 6 to 8).
[[nodiscard]] std::vector<program::Command> resolveHazards(std::vector<program::Command> commands, const ChipSpec& spec,
                                                           bool overlapKernels);

} // namespace weir::npu::u55
