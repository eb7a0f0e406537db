#include "ui/tuner/wiring.h"

namespace weir::ui {

void installTuner(MainWindow& /*window*/) {}

} // namespace weir::ui
