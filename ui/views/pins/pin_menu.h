#pragma once

#include "ui/state/tuner.h"

class QMenu;

namespace weir::ui {

/// Adds the constraints, and the cut, to every view's context menu for a layer or a cascade.
void addPinsToContextMenus(Tuner& tuner);

/// The same for whatever is selected.
[[nodiscard]] QMenu* makeSelectionPinMenu(Tuner& tuner, QWidget* parent);

} // namespace weir::ui
