#pragma once

#include "npu/npu.h"

namespace weir::npu {

/// The NPU's own memory for tables. A larger table takes several slots.
struct TableMemory {
    Bytes address = 0;
    int slots = 0;
    Bytes slotBytes = 0;
    bool isShared = false; ///< A kernel without a table uses it as working memory.
};

/// Gives each kernel with a table its first slot, and adds a DMA wherever the slot does not hold that table
/// (docs/hardware/legality.md, section 8). A chain has one table at most.
void addTableLoads(std::vector<program::Command>& commands, std::span<const TableUse> tables,
                   const TableMemory& memory);

} // namespace weir::npu
