#pragma once

#include "npu/npu.h"

namespace weir::npu::u55 {

/// For every size of the Ethos-U55 and of the U65, which is the same design with wider buses and up to two cores.
[[nodiscard]] std::unique_ptr<const Npu> makeU55(const Target& target);

} // namespace weir::npu::u55
