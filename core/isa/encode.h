#pragma once

#include "isa/payload.h"
#include "isa/program.h"

namespace weir::isa {

/// Fills in `segment.words` and each command's range of them. It writes only the registers that change and matter.
///
/// The register writes of an operation go ahead of the waits before it, so that they are read while the NPU is still
/// busy. They then count among the words of the first of those waits.
void encode(Segment& segment, Accelerator accelerator);

} // namespace weir::isa
