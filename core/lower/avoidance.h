#pragma once

#include "lower/lower.h"
#include "npu/kernel_behaviours.h"

namespace weir::lower {

/// As lowerModel(), but an operator whose kernels would rely on something in `settings.avoided` stays on the CPU.
/// A TOSA model is then refused.
[[nodiscard]] graph::Graph lowerAvoiding(const Model& model, LoweringSettings settings, const Task& task = {});

/// As refusalsOf(), for lowerAvoiding().
[[nodiscard]] std::map<OperatorId, graph::CpuReason> refusalsAvoiding(const Model& model, LoweringSettings settings,
                                                                      const Task& task = {});

} // namespace weir::lower
