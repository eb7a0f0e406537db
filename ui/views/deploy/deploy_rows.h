#pragma once

#include "report/deployment.h"
#include "report/deployment_checks.h"
#include "ui/widgets/property_sheet.h"

namespace weir::ui {

/// The regions, the resolver, and the inputs and outputs.
[[nodiscard]] SheetRows requirementRows(const report::Requirements& needs);

/// The overall verdict, then each check, the gravest first.
[[nodiscard]] SheetRows checkRows(const report::Check& overall, std::vector<report::Check> checks);

} // namespace weir::ui
