#pragma once

#include "figures.h"

namespace weir::bench {

/// Prints what ten times the operators, pixels or weights costs a cold compile.
void printGrowth(const std::filesystem::path& weirc, const Targets& targets, const std::filesystem::path& scratch);

} // namespace weir::bench
