#pragma once

#include "base/result.h"
#include "model/model.h"

namespace weir::tosa {

/// Reads and validates a .tosa of version 1.0 (docs/tosa.md). Its operators become layers, and those that read only
/// constants are folded. A graph that no Ethos-U can run, such as one of floats, is read all the same.
[[nodiscard]] Result<Model> readModel(SharedBlob file);

} // namespace weir::tosa
