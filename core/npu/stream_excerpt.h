#pragma once

#include "base/geometry.h"

#include <span>
#include <vector>

namespace weir::npu {

/// A stream that does by itself what some words of another do. It first gives the registers the values that they had
/// there, and repeats the DMAs whose own words are `repeatedDmas`. Those must come before `range`, which holds whole
/// commands, and no branch or STOP.
[[nodiscard]] std::vector<std::uint32_t> excerptOf(std::span<const std::uint32_t> words, Range range,
                                                   std::span<const int> repeatedDmas);

} // namespace weir::npu
