#pragma once

namespace weir::ui {

class MainWindow;

/// Adds all that changes the settings or acts on the result: the tuner bar, its views, and their menus.
void installTuner(MainWindow& window);

} // namespace weir::ui
