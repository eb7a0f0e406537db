#pragma once

#include <QStringList>

namespace weir::ui {

class MainWindow;

/// As `--view` takes them.
[[nodiscard]] QStringList pageNames();

/// Arranges the window's views on their pages.
void installPages(MainWindow& window);

} // namespace weir::ui
