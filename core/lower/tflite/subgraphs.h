#pragma once

#include "lower/arrays/graph_names.h"

namespace weir::lower::tflite {

/// Turns the operations of all subgraphs into one straight run, so that one search plans them in one arena. A callee
/// follows its first call, between boundaries that keep the call's operands alive for as long as the runtime copies
/// them:
///
///     a -> WHILE -> b     becomes     WHILE(a -> b), enter(a, b), [condition], enter(a, b), [body], leave(b)
///
/// A callee that is called again later must not disturb what is live there, so all that is reserved from its first run.
/// `graph` lists its operations subgraph after subgraph, and marks the inputs and outputs of each.
[[nodiscard]] Graph flattenSubgraphs(Graph graph, const Model& model);

} // namespace weir::lower::tflite
