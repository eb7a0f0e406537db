#pragma once

#include "npu/payload.h"
#include "npu/stream_encoder.h"
#include "program/program.h"

namespace weir::npu::u55 {

using npu::RegisterWrites;

/// Fills in `segment.words` and each command's range of them. It writes only the registers that change.
void encode(program::Segment& segment, Accelerator accelerator, RegisterWrites writes = RegisterWrites::Fewest);

} // namespace weir::npu::u55
