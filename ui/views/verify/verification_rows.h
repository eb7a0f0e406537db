#pragma once

#include "ui/widgets/property_sheet.h"
#include "verify/verification.h"

namespace weir::ui {

/// The command at which a wrong result begins, or else its layer; nothing if neither is known.
[[nodiscard]] Subject firstDifferenceOf(const verify::Verification& verification, const Compilation& compilation);

/// The verdict, what went wrong, each output, and what the result rests on.
[[nodiscard]] SheetRows verificationRows(const verify::Verification& verification, const Compilation& compilation);

} // namespace weir::ui
