#pragma once

#include "npu/stream_encoder.h"

namespace weir::npu::u85 {

/// Fills in `segment.words` and each command's range of them. It writes only the registers that change, and those that
/// a chain loses.
void encode(program::Segment& segment, Accelerator accelerator, RegisterWrites writes = RegisterWrites::Fewest);

} // namespace weir::npu::u85
