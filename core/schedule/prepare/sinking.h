#pragma once

#include "graph/graph.h"

namespace weir::schedule {

/// Moves operations to a later NPU region where their inputs take less room than their results. No region is added.
///
///     x -> head -> y, CPU operators, a reader of y     runs `head` after them if x is smaller than y
[[nodiscard]] std::vector<graph::OperationId> sinkAcrossRegions(const graph::Graph& graph);

} // namespace weir::schedule
