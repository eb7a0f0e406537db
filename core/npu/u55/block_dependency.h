#pragma once

#include "npu/u55/chip_spec.h"
#include "program/command.h"

namespace weir::npu::u55 {

/// The largest BLOCKDEP with which `kernel` reads nothing that `previous` has yet to write
/// (docs/hardware/legality.md, sections 7 and 8).
[[nodiscard]] int largestBlockDependency(const program::Kernel& previous, const program::Kernel& kernel,
                                         const ChipSpec& spec);

} // namespace weir::npu::u55
