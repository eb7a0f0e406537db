#pragma once

#include "settings/setting_table.h"

#include <nlohmann/json.hpp>

#include <filesystem>

/// What reading and writing a project file share. For this folder only.
namespace weir::project_format {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

inline constexpr std::string_view formatName = "weir-project";

/// The one setting that is not stored as its flag takes it: each pin is an object, which describes its operator.
inline constexpr const char* pinsKey = "pins";

/// With links resolved, so that ".." from it means the same to us and to the system.
[[nodiscard]] inline fs::path folderOf(const std::string& path)
{
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored).parent_path();
}

} // namespace weir::project_format
