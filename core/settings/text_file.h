#pragma once

#include "base/result.h"

namespace weir {

/// A file of settings, as decodeText() gives it. It may have up to 1 MiB. Errors name the file.
[[nodiscard]] Result<std::string> readTextFile(const std::string& path);

} // namespace weir
