#pragma once

#include "settings/project.h"

#include <map>

namespace weir {

/// The settings that were given as flags, or to the library.
class Overrides {
public:
    /// `text` is one value as the flag takes it, or "true" for a switch. It replaces an earlier one, or joins a list.
    [[nodiscard]] Result<> add(std::string_view flag, std::string_view text);

    [[nodiscard]] bool empty() const { return m_texts.empty(); }

    /// If it was given.
    [[nodiscard]] std::optional<Accelerator> accelerator() const;

    /// `project` with these in place of its settings; lists are added to its own. Give `{}` for the defaults.
    [[nodiscard]] Project over(Project project) const;

private:
    std::map<std::string, std::vector<std::string>> m_texts; ///< By flag. All of them parse.
};

/// The project at `path` or, for any other file, the default project with that as its model. The model is not read.
[[nodiscard]] Result<LoadedProject> loadProjectOrModel(const std::string& path);

} // namespace weir
