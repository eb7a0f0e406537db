#pragma once

namespace weir::ui {

class MainWindow;

/// Adds the header, and the commands that change the settings or act on the result. After installViews().
void installHeader(MainWindow& window);

} // namespace weir::ui
