#pragma once

#include "lower/lower.h"

/// Checks a Graph against the promises of graph.h. Each function returns the first fault, or nothing.
namespace weir::lower {

/// Views lie inside their values, and kernels keep to the hardware's limits and to settings that known streams confirm
/// (docs/hardware/arithmetic.md). lowerModel() checks its own result with this.
[[nodiscard]] std::optional<std::string> kernelFaultOf(const Graph& graph, const Request& request);

/// Each byte is written once, before it is read, and outputs are whole. Takes time in proportion to the data.
[[nodiscard]] std::optional<std::string> dataflowFaultOf(const Graph& graph);

} // namespace weir::lower
