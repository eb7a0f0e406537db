#pragma once

#include "npu/u55/chip_spec.h"

/// The figures of the hardware, which the judges share with the compiler.
namespace weir::verify::u55 {

using npu::u55::bankBytes;
using npu::u55::ChipSpec;
using npu::u55::chipSpecOf;
using npu::u55::tableSlotBytes;
using npu::u55::tableSlots;

} // namespace weir::verify::u55
