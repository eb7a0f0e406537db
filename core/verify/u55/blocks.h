#pragma once

#include "verify/rules/block_dependency.h"
#include "verify/u55/chip.h"

/// How the hardware divides a kernel's work (docs/hardware/legality.md, sections 4, 5 and 7).
namespace weir::verify::u55 {

/// `block-shape`, `shram-layout` and `acc-format`.
void checkBlocks(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log);

[[nodiscard]] JobNumbering jobNumberingOf(const program::Kernel& kernel);

} // namespace weir::verify::u55
