#pragma once

#include "verify/rules/operands.h"
#include "verify/u55/chip.h"

/// The rules that one operation's own operands must obey (docs/hardware/legality.md, sections 2, 3 and 9).
namespace weir::verify::u55 {

/// The bytes of SHRAM that hold a kernel's table; empty if it has none.
[[nodiscard]] ByteRange tableBytesOf(const program::Kernel& kernel, const ChipSpec& npu);

/// `kernel-limits`, `stream-length`, `bounds`, and the part of `operand-types` without which a kernel has no defined
/// result. Returns whether it holds.
bool checkExecutable(const KernelFootprints& footprints, FindingsLog& log);

/// The rest of `operand-types`, `alignment` and `self-overlap`, for an executable kernel.
void checkOperands(const KernelFootprints& footprints, OverlapBudget& budget, FindingsLog& log);

/// `alignment` and `self-overlap`, for a DMA that is within bounds.
void checkOperands(const program::Dma& dma, const CommandStream& stream, OverlapBudget& budget, FindingsLog& log);

/// How many of a kernel's output channels a core makes.
[[nodiscard]] inline int channelsOfCore(const program::Kernel& kernel, int core, const ChipSpec& npu)
{
    return core < npu.cores ? (kernel.size.depth + npu.cores - 1 - core) / npu.cores : 0;
}

} // namespace weir::verify::u55
