#pragma once

#include "app/options/command_line.h"
#include "settings/project.h"

namespace weir::app {

/// The settings that were given as flags, to `weirc` or to `weir`.
struct SettingFlags {
    std::optional<Accelerator> accelerator;
    std::vector<std::string> configFiles;
    std::string system;
    std::string memoryMode;
    std::optional<Strategy> strategy;
    std::optional<Bytes> limit;
    bool conservative = false;
    std::set<Technique> disabled;
    std::set<OpCode> ignoredOps;
    std::vector<Pin> pins;
    std::optional<bool> cop2;
    bool separateIo = false;
    std::optional<Bytes> tensorAlignment;

    /// `project` with these flags in place of its settings; lists are added to its own. Give `{}` for the defaults.
    [[nodiscard]] Project over(Project project) const;

    friend bool operator==(const SettingFlags&, const SettingFlags&) = default;
};

/// `--accelerator-config`, `--config`, `--system-config` and `--memory-mode`.
void addTargetFlags(CommandLine& line, SettingFlags& flags);

/// Those, and all the rest.
void addSettingFlags(CommandLine& line, SettingFlags& flags);

/// What `FILE [flags]` asks for, where FILE is a project or a model. The model is not read: load `modelPath`, and
/// then applyProject() gives its settings.
[[nodiscard]] Result<LoadedProject> projectFor(const std::string& file, const SettingFlags& flags);

} // namespace weir::app
