#pragma once

#include "app/options/command_line.h"
#include "settings/overrides.h"

namespace weir::app {

using SettingFlags = Overrides;

/// `--accelerator-config`, `--config`, `--system-config` and `--memory-mode`.
void addTargetFlags(CommandLine& line, SettingFlags& flags);

/// Those, and all the rest.
void addSettingFlags(CommandLine& line, SettingFlags& flags);

/// What `FILE [flags]` asks for, where FILE is a project or a model. The model is not read: load `modelPath`, and
/// then applyProject() gives its settings.
[[nodiscard]] Result<LoadedProject> projectFor(const std::string& file, const SettingFlags& flags);

} // namespace weir::app
