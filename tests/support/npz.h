#pragma once

#include "base/blob.h"

#include <map>
#include <string>

namespace weir::test {

/// The data of each array in a `.npz` that is not compressed, by the array's name. Throws on any other file.
[[nodiscard]] std::map<std::string, Blob> arraysIn(BlobView archive);

} // namespace weir::test
