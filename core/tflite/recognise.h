#pragma once

#include "base/blob.h"
#include "base/result.h"

namespace weir::tflite {

/// Fails unless the bytes begin as a .tflite does, and then says what they seem to be and what to do about it.
[[nodiscard]] Result<> checkFileKind(BlobView file);

} // namespace weir::tflite
