#pragma once

#include "advise/advice.h"
#include "advise/cut_points.h"

/// The changes that are worth a try. Whether one applies, and what it gains, is left to the compiler.
namespace weir::advise {

/// `base` with `--integer-io`, with `--channels-last`, and with both: those that it lacks.
[[nodiscard]] std::vector<Candidate> withExactEdits(const Candidate& base);

/// `base` with one more change each: a constraint dropped, another memory mode, a cut, or another NPU. Those that
/// cannot mend what `base` lacks are left out.
[[nodiscard]] std::vector<Candidate> withOtherChanges(const Option& base, const Compilation& present);

[[nodiscard]] Candidate withCut(const Candidate& base, const CutPoint& cut, const Model& model);

/// With the limit and the SRAM budget raised to hold `needs`, in whole KiB.
[[nodiscard]] Candidate withRoomFor(const Option& base, const FirmwareNeeds& needs);

[[nodiscard]] Candidate withInputSize(const Candidate& base, ImageSize size);

/// Round sizes below this one and as nearly of its shape as may be, the smallest first.
[[nodiscard]] std::vector<ImageSize> sizesBelow(ImageSize size);

} // namespace weir::advise
