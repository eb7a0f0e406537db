#pragma once

#include "graph/graph.h"

#include <memory>

namespace weir::schedule {

/// A model's ends lie in DRAM, where each fetch waits hundreds of cycles. So an end that several kernels touch, or any
/// of a small network, is given a copy that may lie in the cache: in one graph the inputs, and in another the outputs
/// too.
///
///     x -> A -> y[0], x -> B -> y[1]   becomes   x -> DMA -> s, s -> A -> t[0], s -> B -> t[1], t -> DMA -> y
[[nodiscard]] std::vector<std::shared_ptr<const graph::Graph>> withEndsStagedInCache(const graph::Graph& original);

} // namespace weir::schedule
