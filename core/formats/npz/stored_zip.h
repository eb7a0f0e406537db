#pragma once

#include "base/blob.h"

#include <string>

namespace weir::npz {

using ZipEntries = std::vector<std::pair<std::string, Blob>>;

/// A ZIP archive without compression, dated 1 January 1980 so that equal entries give equal bytes.
/// libzip would do, but it loads OpenSSL, which doubles the time that `weirc` takes to start.
[[nodiscard]] Blob storedZip(const ZipEntries& entries);

} // namespace weir::npz
