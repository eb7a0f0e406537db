#pragma once

#include "ui/state/document.h"

namespace weir::ui {

/// Chooses the board that was last in use, and from now on notes each one in the user's preferences.
void keepBoardBetweenRuns(Document& document);

} // namespace weir::ui
