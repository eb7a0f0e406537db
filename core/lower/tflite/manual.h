#pragma once

#include "lower/lower.h"

#include <string>

namespace weir::lower::tflite {

/// The first part of docs/operators.md, written from the rules that decide where operators run.
[[nodiscard]] std::string operatorManual(const std::vector<npu::Family>& families = npu::families());

} // namespace weir::lower::tflite
