#pragma once

#include "base/result.h"
#include "npu/decoded_stream.h"

namespace weir::npu::u55 {

/// Decodes as much as can be, whatever the words are.
[[nodiscard]] DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator);

} // namespace weir::npu::u55
