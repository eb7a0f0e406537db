#pragma once

#include "lower/lower.h"

namespace weir::lower::tflite {

/// For WorkingGraph::shareOfTiles.
[[nodiscard]] double shareOfTilesIn(const Model& model, TileBound bound);

} // namespace weir::lower::tflite
