#pragma once

#include "base/blob.h"

#include <string_view>

namespace weir::fuzz {

/// Inputs for a target to start from, made from the project's own files.
[[nodiscard]] std::vector<Blob> seedsOf(std::string_view target);

} // namespace weir::fuzz
