#pragma once

#include "npu/capabilities.h"

namespace weir::npu::u55 {

/// The same for every size of the U55 and the U65.
[[nodiscard]] const Capabilities& familyCapabilities();

} // namespace weir::npu::u55
