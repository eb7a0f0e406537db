#pragma once

#include "compiler/compilation.h"

namespace weir::advise {

struct CutPoint {
    std::vector<TensorId> tensors;
    int droppedOperators = 0;
};

/// Where a model could end without losing a layer that has weights: before the CPU's first work after those layers, and
/// right after them. The one that drops least comes first.
[[nodiscard]] std::vector<CutPoint> cutPointsOf(const Compilation& compilation);

/// As `--cut-at` takes it: the name where that is unambiguous, else "#12".
[[nodiscard]] std::string spellTensor(const Model& model, TensorId tensor);

} // namespace weir::advise
