#pragma once

#include "compiler/compilation.h"

namespace weir::advise {

struct CutPoint {
    std::vector<TensorId> tensors;
    int droppedOperators = 0;
    bool isPromising = false; ///< What it drops runs on the CPU, or has a noticeable share of the time or memory.
};

/// Where a model could end without losing a layer that has weights: before the CPU's first work after those layers, and
/// right after them. The one that drops least comes first.
[[nodiscard]] std::vector<CutPoint> cutPointsOf(const Compilation& compilation);

} // namespace weir::advise
