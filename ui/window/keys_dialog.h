#pragma once

class QMenuBar;

namespace weir::ui {

/// Lists the shortcuts of the menus' own actions, so that the list cannot go out of date, and the mouse's gestures.
void showKeys(QMenuBar& menus);

} // namespace weir::ui
