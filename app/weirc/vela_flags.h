#pragma once

#include "app/options/setting_flags.h"

namespace weir::app {

/// What Vela's rarer flags ask for, besides settings and parts of the report.
struct VelaFlags {
    bool rawOutput = false;
    bool perLayerCsv = false;
    bool debugDatabase = false;
    bool timing = false;
};

/// Makes every other flag of Vela's do Weir's equivalent, print a note, or be refused by name (docs/from-vela.md).
void addVelaFlags(CommandLine& line, VelaFlags& vela, Overrides& settings, std::vector<std::string>& sections);

} // namespace weir::app
