#include "settings/text_file.h"

#include "base/files.h"
#include "settings/text.h"

namespace weir {

Result<std::string> readTextFile(const std::string& path)
{
    constexpr Bytes largestFile = 1 << 20;
    std::error_code unreadable;
    if (const auto size = std::filesystem::file_size(path, unreadable); !unreadable && size > largestFile) {
        return fail("{}: it is too large for a file of settings, which may have {}", path, formatBytes(largestFile));
    }
    return readFile(path).and_then([&](const Blob& bytes) {
        return decodeText(bytes).map_error([&](const Error& error) { return Error{path + ": " + error.message}; });
    });
}

} // namespace weir
