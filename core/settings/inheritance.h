#pragma once

#include "settings/ini.h"

namespace weir::config {

/// The section of this name, in another letter case if need be; null if there is none.
[[nodiscard]] const IniSection* findSection(const std::vector<IniSection>& sections, std::string_view name);

/// `section` with all that it takes from `inherit` and [DEFAULT], and with each "%(key)s" replaced.
[[nodiscard]] Result<IniSection> flatten(const IniSection& section, const std::vector<IniSection>& sections);

} // namespace weir::config
