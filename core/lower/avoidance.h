#pragma once

#include "lower/lower.h"
#include "npu/kernel_behaviours.h"

namespace weir::lower {

/// As lowerModel(), but an operator whose kernels would rely on something in `settings.avoided` stays on the CPU.
[[nodiscard]] graph::Graph lowerAvoiding(const Model& model, LoweringSettings settings, const Task& task = {});

} // namespace weir::lower
