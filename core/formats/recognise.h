#pragma once

#include "base/blob.h"
#include "base/result.h"

namespace weir::formats {

/// The formats that Weir reads, each in a folder of its own.
enum class FileFormat { Tflite, Tosa, Pte };

/// Goes by the first bytes. For any other file, the error says what it seems to be and what to do about it.
[[nodiscard]] Result<FileFormat> recognise(BlobView file);

} // namespace weir::formats
