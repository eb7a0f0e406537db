#pragma once

#include "isa/program.h"

namespace weir::isa {

/// Fills in `segment.words` and each command's range of them, writing only the registers that change.
void encode(Segment& segment, Accelerator accelerator);

/// The COP1 driver payload around a stream.
[[nodiscard]] Blob payloadOf(const std::vector<std::uint32_t>& words, Accelerator accelerator);

} // namespace weir::isa
