#pragma once

#include "report/problems.h"

/// What the runtime needs of the firmware, in figures and words (docs/exports.md).
namespace weir::report {

/// What TFLite Micro's arena must hold of the plan: the larger of regions 1 and 2, since it lays one over the other.
[[nodiscard]] Bytes plannedArenaBytes(const Compilation& compilation);

/// What it needs beyond that, with the margin and any allowance for unknown kernels.
[[nodiscard]] Bytes defaultRuntimeBytes(const Compilation& compilation);

/// The same without those two.
[[nodiscard]] Bytes leastRuntimeBytes(const Compilation& compilation);

/// Of the model, the arena and the cache.
[[nodiscard]] Bytes firmwareAlignment(const Compilation& compilation);

/// A phrase: "29,568 planned, 480 for TFLite Micro, 128 of margin", and what is only an allowance.
[[nodiscard]] std::string arenaPartsPhrase(const Compilation& compilation);

/// Empty unless the user's own figure for the runtime is too small for the model to load.
[[nodiscard]] std::string allowanceWarning(const Compilation& compilation, std::optional<Bytes> runtimeBytes);

/// "TOPK_V2", or "MUL (uint8)" if only the type is lacking.
[[nodiscard]] std::string labelOf(const cpu::MissingKernel& missing);

/// One for each kernel that TFLite Micro lacks.
[[nodiscard]] std::vector<Problem> findMissingKernels(const Compilation& compilation);

/// A problem's title, rule and remedy, on one line.
[[nodiscard]] std::string sentencesOf(const Problem& problem);

} // namespace weir::report
