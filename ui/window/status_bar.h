#pragma once

namespace weir::ui {

class MainWindow;

/// Describes what is under the pointer or else selected, gives the page's keys, and shows announcements.
void installStatusBar(MainWindow& window);

} // namespace weir::ui
