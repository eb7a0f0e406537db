#pragma once

#include "graph/graph.h"
#include "npu/capabilities.h"

/// Checks a Graph against the promises of graph.h. Each function returns the first fault, or nothing.
namespace weir::graph {

/// Views lie inside their values, and kernels keep to the capabilities: if `conservative`, to those that known streams
/// confirm. Lowering checks its own result with this.
[[nodiscard]] std::optional<std::string> kernelFaultOf(const Graph& graph, const npu::Capabilities& capabilities,
                                                       bool conservative);

/// Each byte is written once, before it is read, and outputs are whole. Takes time in proportion to the data.
[[nodiscard]] std::optional<std::string> dataflowFaultOf(const Graph& graph);

/// Whether the NPU has the kernel's pair of input and output types.
[[nodiscard]] bool hasSupportedTypes(const npu::Capabilities& capabilities, const Compute& kernel,
                                     const Avoidance& avoidance);

/// What such a kernel relies on if its pair of types is only inferred.
[[nodiscard]] Behaviour inferredTypesOf(const npu::Capabilities& capabilities, const Compute& kernel);

/// Whether the NPU can store a kernel's output by the strides that it has.
[[nodiscard]] bool canStoreOutput(const npu::Capabilities& capabilities, const Compute& kernel,
                                  bool avoidsCrossedStrides);

/// One kernel's window is within the limits. The fault is a sentence for the user.
[[nodiscard]] std::optional<std::string> extentFault(const npu::Capabilities& capabilities, program::KernelKind kind,
                                                     const program::Window& window);

} // namespace weir::graph
