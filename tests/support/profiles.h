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

/// The six of the U85, for which there are only Vela's files.
[[nodiscard]] const std::vector<Profile>& u85Profiles();

/// Those of profiles(), for which Weir compiles.
[[nodiscard]] std::vector<Accelerator> compilableAccelerators();

/// Also takes "u55-128-size-legacy", the name for the files of Vela's legacy core.
[[nodiscard]] Settings profileNamed(std::string_view name);

} // namespace weir::test
