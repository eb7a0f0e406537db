#pragma once

#include "npu/capabilities.h"

namespace weir::npu::u85 {

/// All five sizes can do the same.
[[nodiscard]] const Capabilities& familyCapabilities();

} // namespace weir::npu::u85
