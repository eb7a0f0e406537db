#pragma once

#include "lower/lower.h"

#include <string>

namespace weir::lower::tflite {

/// docs/operators.md, written from the rules that decide where operators run.
[[nodiscard]] std::string operatorManual(const npu::Capabilities& capabilities = *LoweringSettings().capabilities);

} // namespace weir::lower::tflite
