#pragma once

#include <QStringList>

namespace weir::ui {

class MainWindow;

/// As `--view` takes them, with the pages.
[[nodiscard]] QStringList viewNames();

/// Adds every view on its page, and the commands that move about in them.
void installViews(MainWindow& window);

} // namespace weir::ui
