#pragma once

#include "formats/package.h"

/// A Package as a .tflite with `ethos-u` operators and a memory plan (docs/hardware/container.md).
namespace weir::tflite {

[[nodiscard]] Result<formats::Package> readPackage(const Model& compiled);
[[nodiscard]] Result<Blob> writePackage(const Model& source, const formats::Package& package);

} // namespace weir::tflite
