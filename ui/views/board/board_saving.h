#pragma once

#include "ui/state/tuner.h"

namespace weir::ui {

/// Asks for an `.ini` file, writes what the log says of the board there, and chooses that board. One step to undo.
void saveMeasuredBoard(Tuner& tuner, QWidget* parent);

} // namespace weir::ui
