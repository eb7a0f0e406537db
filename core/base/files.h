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

struct FileContent {
    std::filesystem::path path;
    BlobView bytes;
};

/// Replaces all of the files, or leaves all as they were. Each is on the disk before the first takes its name, and a
/// signal that can be held back waits for the last. They are renamed in order, which only a crash can cut short.
[[nodiscard]] Result<> writeFiles(const std::vector<FileContent>& files);

} // namespace weir
