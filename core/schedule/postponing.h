#pragma once

#include "lower/graph.h"

namespace weir::schedule {

/// Moves operations to a later NPU region where their inputs take less room than their results. No region is added.
///
///     x -> head -> y, CPU operators, a reader of y     runs `head` after them if x is smaller than y
[[nodiscard]] std::vector<lower::OperationId> postponeAcrossRegions(const lower::Graph& graph);

} // namespace weir::schedule
