#pragma once

#include "graph/graph.h"
#include "support/cases.h"

namespace weir::test {

/// Runs a Graph as it stands, with no schedule, so that a fault in lowering shows apart from one in later stages.
/// Returns the outputs of each inference, from reset state. Throws on arithmetic whose result no stream confirms.
[[nodiscard]] std::vector<Values> runGraph(const Model& model, const graph::Graph& graph,
                                           const std::vector<Values>& inferences);

} // namespace weir::test
