#pragma once

#include "lower/lower.h"
#include "lower/translation.h"

/// These are what lower.h says, for a TOSA model.
namespace weir::lower::tosa {

[[nodiscard]] Translation translate(const Model& model, const LoweringSettings& settings, const Task& task);

[[nodiscard]] std::map<OperatorId, CpuReason> refusalsOf(const Model& model, const LoweringSettings& settings,
                                                         const Task& task);

/// The second part of docs/operators.md.
[[nodiscard]] std::string operatorManual(const std::vector<npu::Family>& families);

} // namespace weir::lower::tosa
