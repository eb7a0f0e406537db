#pragma once

#include "settings/configuration.h"
#include "settings/settings.h"

namespace weir {

/// The arguments, after the model's path and not yet quoted for a shell, with which `weirc` gets these settings.
[[nodiscard]] std::vector<std::string> flagsOf(const TargetChoice& choice, const Settings& settings);

} // namespace weir
