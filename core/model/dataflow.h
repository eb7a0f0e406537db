#pragma once

#include "base/result.h"
#include "model/model.h"

namespace weir {

/// Fails unless each tensor has one source and is written before it is read. Indices must be in range.
[[nodiscard]] Result<> checkDataflow(const Model& model);

} // namespace weir
