#pragma once

#include "verify/rules/footprint.h"

namespace weir::verify {

/// docs/hardware/legality.md, section 9, "Between stripes".
inline constexpr Behaviour outputOverInput{
    "output-over-input", "A stripe writes its output over input rows that earlier stripes have finished with.", true};

/// Infers output over input in a file whose intent is unknown.
///
/// A file does not say which kernels are stripes of one operation. They are taken to be those with equal settings, of
/// which each reads on where the last stopped. A kernel counts if it overwrites what such an operation has read before
/// that has finished, unless kernels like it have written there before: they are only refilling a rolling buffer.
void noteOverlays(const Stream& stream, Effort& effort, Log& log);

} // namespace weir::verify
