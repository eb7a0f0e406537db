#pragma once

#include "verify/common/footprint.h"
#include "verify/u55/chip.h"

/// How the hardware divides a kernel's work (docs/hardware/legality.md, sections 4, 5 and 7).
namespace weir::verify::u55 {

/// `block-shape`, `shram-layout` and `acc-format`.
void checkBlocks(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log);

/// The largest BLOCKDEP with which `kernel` cannot fetch what `previous` has yet to write.
[[nodiscard]] int safeBlockDependency(const program::Kernel& previous, const program::Kernel& kernel,
                                      const CommandStream& stream, OverlapBudget& budget);

} // namespace weir::verify::u55
