#pragma once

#include "lower/lower.h"
#include "lower/translation.h"

namespace weir::lower::tflite {

/// Lowers each operator alone, by its rule or as part of a table, or leaves it on the CPU with a reason.
[[nodiscard]] Translation translate(const Model& original, const LoweringSettings& settings, const Task& task);

} // namespace weir::lower::tflite
