#pragma once

#include "npu/decoded_stream.h"

#include <span>

namespace weir::npu::u85 {

/// Decodes as much as can be, whatever the words are. Branches are not followed: each register must be written again
/// after a branch's target, so every command has one meaning however it is reached.
/// With a visitor, each command goes to that, and none is listed.
[[nodiscard]] DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator,
                                         const program::CommandVisitor& visit = {});

} // namespace weir::npu::u85
