#pragma once

#include "formats/package.h"

namespace weir::npz {

/// A package of one stream as Vela's `.npz` (docs/hardware/container.md, section 6.1). Its regions must have their true
/// sizes: placeholders are for TFLite Micro, which never sees this archive.
[[nodiscard]] Result<Blob> writePackage(const Model& model, const formats::Package& package);

} // namespace weir::npz
