#pragma once

#include "npu/npu.h"
#include "npu/u55/chip_spec.h"

namespace weir::npu::u55 {

/// Gives each kernel with a table its slot of SHRAM, and adds a DMA wherever the slot does not hold that table
/// (docs/hardware/legality.md, section 8).
void addTableLoads(std::vector<program::Command>& commands, std::span<const TableUse> tables, const ChipSpec& spec);

} // namespace weir::npu::u55
