#pragma once

namespace weir::ui {

class MainWindow;
class ProjectKeeper;

/// Adds all that changes the settings or acts on the result: the tuner bar, its views, and their menus.
ProjectKeeper& installTuner(MainWindow& window);

} // namespace weir::ui
