#pragma once

#include "base/result.h"
#include "model/model.h"

namespace weir {

/// Fails unless each tensor has one source and is written before it is read. Indices must be in range.
[[nodiscard]] Result<> checkDataflow(const Subgraph& graph);

/// Fails unless each IF, WHILE and CALL_ONCE names a subgraph that exists, without recursion or undue depth.
[[nodiscard]] Result<> checkCalls(const Model& model);

} // namespace weir
