#pragma once

#include "compiler/compilation.h"

/// What bounds a whole model, in a sentence each.
namespace weir::report {

/// Such as "Reading flash bounds the time: it takes about 14.02 ms of the NPU's 15.47 ms." Empty if no time is known.
[[nodiscard]] std::string timeBoundSentence(const Compilation& compilation);

/// Names the tensors at the peak of the smallest schedule, which no limit can shrink. Empty if that schedule is
/// unknown.
[[nodiscard]] std::string leastSramSentence(const Compilation& compilation);

} // namespace weir::report
