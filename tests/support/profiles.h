#pragma once

#include "settings/settings.h"

namespace weir::test {

/// Settings for which Vela's results are stored. Between them they cover every accelerator and memory mode.
struct Profile {
    std::string name; ///< Such as "u55-128-perf".
    Settings settings;
};

/// All seven.
[[nodiscard]] const std::vector<Profile>& profiles();

/// Also takes "u55-128-size-legacy", the name for the files of Vela's legacy core.
[[nodiscard]] Settings profileNamed(std::string_view name);

} // namespace weir::test
