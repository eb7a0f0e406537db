#pragma once

#include "base/result.h"
#include "npu/decoded_stream.h"

namespace weir::npu::u55 {

/// Decodes as much as can be, whatever the words are.
[[nodiscard]] DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator);

/// How many commands that would give at most, without making them.
[[nodiscard]] std::int64_t countCommands(std::span<const std::uint32_t> words);

} // namespace weir::npu::u55
