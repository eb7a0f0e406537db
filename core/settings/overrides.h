#pragma once

#include "settings/project.h"

namespace weir {

/// The settings that were given as flags, or to the library.
struct Overrides {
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

    /// `project` with these in place of its settings; lists are added to its own. Give `{}` for the defaults.
    [[nodiscard]] Project over(Project project) const;

    friend bool operator==(const Overrides&, const Overrides&) = default;
};

/// The project at `path` or, for any other file, the default project with that as its model. The model is not read.
[[nodiscard]] Result<LoadedProject> loadProjectOrModel(const std::string& path);

} // namespace weir
