#pragma once

#include "formats/package.h"

namespace weir::pte {

/// Reads and validates all of a .pte (docs/hardware/pte.md). The model is its usual method, and leads to the rest.
[[nodiscard]] Result<Model> readModel(SharedBlob file);

/// The offsets are those of the copies in each delegate's scratch. The file does not record the size of region 2.
[[nodiscard]] formats::Package readPackage(const Model& part);

} // namespace weir::pte
