#pragma once

#include "advise/advice.h"

namespace weir::advise {

[[nodiscard]] bool hasChange(const Candidate& candidate, ChangeKind kind);

/// Whether it meets the budgets, and the runtime can run it.
[[nodiscard]] bool isShippable(const Assessment& result);

/// Whether `result` is better than `other` in a way that a user would notice.
[[nodiscard]] bool gainsOver(const Assessment& result, const Assessment& other);

/// Leaves out what gains nothing over the present settings, over an option with only some of its changes, or over one
/// that differs only in an earlier-tried cut. Puts the rest in order.
[[nodiscard]] std::vector<Option> ranked(const Assessment& present, const std::vector<Option>& tried);

} // namespace weir::advise
