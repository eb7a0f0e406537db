#include "ui/window/main_window.h"

namespace weir::ui {

void installViews(MainWindow& /*window*/) {}

} // namespace weir::ui
