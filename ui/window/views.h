#pragma once

#include <QStringList>

namespace weir::ui {

class MainWindow;

/// As `--view` takes them.
[[nodiscard]] QStringList viewNames();

/// Adds every view, and the commands that move about in them.
void installViews(MainWindow& window);

} // namespace weir::ui
