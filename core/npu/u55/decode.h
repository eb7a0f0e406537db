#pragma once

#include "base/result.h"
#include "npu/decoded_stream.h"

namespace weir::npu::u55 {

/// Decodes as much as can be, whatever the words are.
/// With a visitor, each command goes to that, and none is listed.
[[nodiscard]] DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator,
                                         const program::CommandVisitor& visit = {});

} // namespace weir::npu::u55
