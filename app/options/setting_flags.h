#pragma once

#include "app/options/command_line.h"
#include "settings/overrides.h"

namespace weir::app {

/// A flag for each row of settingTable().
void addSettingFlags(CommandLine& line, Overrides& flags);

/// What `FILE [flags]` asks for, where FILE is a project or a model. The model is not read: load `modelPath`, and
/// then applyProject() gives its settings.
[[nodiscard]] Result<LoadedProject> projectFor(const std::string& file, const Overrides& flags);

} // namespace weir::app
