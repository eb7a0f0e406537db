#pragma once

#include "npu/npu.h"

namespace weir::npu::u85 {

/// For every size of the Ethos-U85. It reads and times streams; whatever would compile one refuses, as require() does.
[[nodiscard]] std::unique_ptr<const Npu> makeU85(const Target& target);

} // namespace weir::npu::u85
