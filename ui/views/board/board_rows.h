#pragma once

#include "board/measurement.h"
#include "ui/widgets/property_sheet.h"

namespace weir::ui {

/// The figures and the errors, as stated and as fitted.
[[nodiscard]] SheetRows calibrationRows(const board::Calibration& calibration);

/// The board's profile, with what a log has `found`.
[[nodiscard]] SheetRows behaviourRows(const Compilation& compilation, const BehaviourProfile& found);

} // namespace weir::ui
