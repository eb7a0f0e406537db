#pragma once

#include "npu/disassembly.h"

namespace weir::npu::u55 {

/// The instructions in a range of a stream's words.
[[nodiscard]] std::vector<Instruction> instructionsIn(std::span<const std::uint32_t> words, Range range);

} // namespace weir::npu::u55
