#pragma once

#include "lower/arrays/working_graph.h"

namespace weir::lower {

/// What a dialect makes of a model, and the passes start from.
struct Translation {
    WorkingGraph graph;
    IdVector<OperatorId, Outcome> outcomes; ///< So far only `Npu`, `Folded` or `Cpu`.
    std::map<TensorId, SharedBlob> folded;  ///< The tensors that were worked out at compile time.
    bool isUnchanged = false;               ///< The model is written through as it is, so no pass may run.
};

} // namespace weir::lower
