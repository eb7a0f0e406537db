#pragma once

#include "base/blob.h"

namespace weir::tflite {

/// If `source` ends in a ZIP archive, appends that to `target`. TensorFlow's metadata tools keep label files there.
void carryArchive(BlobView source, Blob& target);

} // namespace weir::tflite
