#pragma once

#include "settings/settings.h"

namespace weir::test {

/// Settings for which Vela's results are stored. Between them they cover every accelerator and memory mode.
struct Profile {
    std::string name; ///< Such as "u55-128-perf".
    Settings settings;

    [[nodiscard]] bool isU85() const { return name.starts_with("u85"); }
};

/// Seven of the U55 and U65, and then six of the U85.
[[nodiscard]] const std::vector<Profile>& profiles();

/// Also takes "u55-128-size-legacy", the name for the files of Vela's legacy core.
[[nodiscard]] Settings profileNamed(std::string_view name);

} // namespace weir::test
