#pragma once

namespace weir::ui {

class MainWindow;

/// Adds the bar that changes the settings, and the commands that do so or act on the result. After installViews().
void installTunerBar(MainWindow& window);

} // namespace weir::ui
