#pragma once

#include "verify/rules/footprint.h"

/// How the hardware divides a kernel's work (docs/hardware/legality.md, sections 4, 5 and 7).
namespace weir::verify {

/// `block-shape`, `shram-layout` and `acc-format`.
void checkBlocks(const program::Kernel& kernel, const AcceleratorSpec& npu, Log& log);

/// The largest BLOCKDEP with which `kernel` cannot fetch what `previous` has yet to write.
[[nodiscard]] int safeBlockDependency(const program::Kernel& previous, const program::Kernel& kernel,
                                      const Stream& stream, Effort& effort);

} // namespace weir::verify
