#pragma once

#include "verify/rules/footprint.h"

namespace weir::verify {

/// Names output that is laid over consumed input (docs/hardware/legality.md, section 9, "Between stripes").
///
/// A file does not say which kernels are stripes of one operation. They are taken to be those with equal settings, of
/// which each goes on where the last stopped. An operation then counts as overlaid if, before its last stripe, it or a
/// later operation overwrites what it has read. An earlier operation that does so is only refilling a rolling buffer.
void noteOverlays(const Stream& stream, Effort& effort, Log& log);

} // namespace weir::verify
