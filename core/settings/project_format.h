#pragma once

#include "settings/project.h"

#include <nlohmann/json.hpp>

#include <filesystem>

/// What reading and writing a project file share. For this folder only.
namespace weir::project_format {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

inline constexpr std::string_view formatName = "weir-project";

/// With links resolved, so that ".." from it means the same to us and to the system.
[[nodiscard]] inline fs::path folderOf(const std::string& path)
{
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored).parent_path();
}

} // namespace weir::project_format
