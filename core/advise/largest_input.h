#pragma once

#include "advise/advice.h"

namespace weir::advise {

/// `base`, which does not fit, with the largest of the round input sizes that does. Where post-processing fixes the
/// size or cannot run, it is cut off too, if `mayCut`. Nothing if no size fits.
[[nodiscard]] std::optional<Option> withLargestInput(Compiler& compiler, const Compilation& present, const Option& base,
                                                     bool mayCut, const Task& task);

} // namespace weir::advise
