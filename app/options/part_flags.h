#pragma once

#include "app/options/command_line.h"
#include "model/pte.h"

namespace weir::app {

/// Adds `--method` and `--delegate`, which choose a part of an ExecuTorch program.
void addPartFlags(CommandLine& line, pte::PartName& part);

/// Those flags were given for something else.
[[nodiscard]] Error partFlagsMisused();

} // namespace weir::app
