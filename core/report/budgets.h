#pragma once

#include "compiler/compilation.h"

/// The limit and the budgets, in words.
namespace weir::report {

/// In JSON: "limit", "sram", "flash", "time".
[[nodiscard]] std::string_view nameOf(Resource resource);

/// "--sram-budget"
[[nodiscard]] std::string_view flagOf(Resource resource);

/// "196.9 KiB (201,616 bytes)"
[[nodiscard]] std::string bothSizes(Bytes bytes);

/// A phrase: ", budget 256.0 KiB: fits". Empty if the resource has no budget.
[[nodiscard]] std::string verdictPhrase(const Compilation& compilation, Resource resource);

/// Whether the plan is within the limit but the whole need is not, and no SRAM budget looks after that.
[[nodiscard]] bool isOverLimitInAll(const Compilation& compilation);

/// A phrase: "the smallest schedule needs 245.5 KiB (251,392 bytes) of SRAM, and the limit is ...".
[[nodiscard]] std::string shortfallPhrase(const Compilation& compilation, const Shortfall& shortfall);

/// The least value of the resource's flag that would do, as the flag takes it.
[[nodiscard]] std::string leastValueFor(const Shortfall& shortfall);

/// A phrase for all the shortfalls: "--sram-budget to 251392 and --time-budget to 15.48ms".
[[nodiscard]] std::string leastValuesPhrase(const Compilation& compilation);

/// Each need beside its budget, and if SRAM is short, the buffers that make the peak. For one that does not fit.
[[nodiscard]] std::string doesNotFitText(const Compilation& compilation);

} // namespace weir::report
