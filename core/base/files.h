#pragma once

#include "base/blob.h"
#include "base/result.h"

#include <filesystem>
#include <string_view>

namespace weir {

[[nodiscard]] Result<Blob> readFile(const std::filesystem::path& path);

/// Replaces `path` in one step, so that it holds either its old content or all of the new. Makes missing folders.
[[nodiscard]] Result<> writeFile(const std::filesystem::path& path, BlobView bytes);
[[nodiscard]] Result<> writeFile(const std::filesystem::path& path, std::string_view text);

} // namespace weir
