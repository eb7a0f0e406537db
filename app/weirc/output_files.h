#pragma once

#include "base/blob.h"
#include "base/result.h"

#include <filesystem>

namespace weir::app {

/// Files to be written together, once all their content is known.
class OutputFiles {
public:
    void add(const std::filesystem::path& path, std::string_view text);
    void add(const std::filesystem::path& path, SharedBlob bytes);

    /// Writes all or none; none if one would replace one of `inputs`, or another of them.
    [[nodiscard]] Result<> write(const std::vector<std::string>& inputs) const;

    /// "Wrote PATH" for each.
    [[nodiscard]] std::string listing() const;

private:
    std::vector<std::pair<std::filesystem::path, SharedBlob>> m_files;
};

} // namespace weir::app
