#pragma once

#include "ui/tuner/tuner.h"

namespace weir::ui {

/// Adds the pins to every view's context menu for a layer or a cascade, and to the Tune menu for the selection.
void addPinMenus(Tuner& tuner);

} // namespace weir::ui
