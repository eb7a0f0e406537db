#pragma once

#include "app/options/setting_flags.h"

namespace weir::app {

/// What Vela's rarer flags ask for, besides settings and parts of the report.
struct VelaFlags {
    bool rawOutput = false;
    bool perLayerCsv = false;
    bool timing = false;
};

/// Makes every other flag of Vela's do Weir's equivalent, print a note, or be refused by name (docs/from-vela.md).
void addVelaFlags(CommandLine& line, VelaFlags& vela, SettingFlags& settings, std::vector<std::string>& sections);

/// Flags that print something and need no model.
class ListingFlags {
public:
    void addTo(CommandLine& line);

    /// The exit status, if one of them was given.
    [[nodiscard]] std::optional<int> run() const;

private:
    std::string m_configFile;
    bool m_configFiles = false;
    bool m_operators = false;
    bool m_apiVersion = false;
};

} // namespace weir::app
