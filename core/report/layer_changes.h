#pragma once

#include "report/comparison.h"

namespace weir::report {

/// A row for each layer of either side, in the model's order. Both sides must have a source's layers.
[[nodiscard]] std::vector<LayerChange> layerChangesOf(const Compilation& before, const Compilation& after);

} // namespace weir::report
