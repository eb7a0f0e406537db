#pragma once

#include "verify/rules/operands.h"

/// The rules that one operation's own settings must obey (docs/hardware/u85/legality.md).
namespace weir::verify::u85 {

/// `kernel-limits`, `stream-length`, `bounds`, and the parts of other rules without which a command has no defined
/// result. Each returns whether it holds.
bool checkExecutable(const KernelFootprints& footprints, FindingsLog& log);
bool checkExecutable(const program::Dma& dma, const CommandStream& stream, FindingsLog& log);

/// The rest of `field-range`, `operand-types` and `acc-format`; `ofm-order`, `weight-format` and `alignment`.
void checkSettings(const program::Kernel& kernel, FindingsLog& log);

/// `alignment`.
void checkSettings(const program::Dma& dma, FindingsLog& log);

} // namespace weir::verify::u85
