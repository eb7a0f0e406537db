#pragma once

#include "advise/advice.h"

/// The changes that are worth a try. Whether one applies, and what it gains, is left to the compiler.
namespace weir::advise {

/// `base` with `--integer-io`, with `--channels-last`, and with both: those that it lacks.
[[nodiscard]] std::vector<Candidate> withExactEdits(const Candidate& base);

/// `base` with one more change each: a constraint dropped, another memory mode, a cut, or another NPU.
[[nodiscard]] std::vector<Candidate> withOtherChanges(const Candidate& base, const Compilation& present);

/// With the limit and the SRAM budget raised to hold `needs`, in whole KiB.
[[nodiscard]] Candidate withRoomFor(Candidate base, const FirmwareNeeds& needs);

/// With each input size that is smaller than the model's own and as nearly of its shape as may be, the smallest first.
[[nodiscard]] std::vector<Candidate> withSmallerInputs(const Candidate& base, const Model& model);

} // namespace weir::advise
