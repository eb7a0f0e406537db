#pragma once

#include "app/options/command_line.h"
#include "settings/overrides.h"

namespace weir::app {

/// Flags that print something and need no model.
class ListingFlags {
public:
    void addTo(CommandLine& line);

    /// The exit status, if one of them was given.
    [[nodiscard]] std::optional<int> run(bool asJson, const Overrides& settings) const;

private:
    std::string m_configFile;
    bool m_boards = false;
    bool m_configFiles = false;
    bool m_operators = false;
    bool m_apiVersion = false;
};

} // namespace weir::app
