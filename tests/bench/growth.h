#pragma once

#include <filesystem>

namespace weir::bench {

/// Prints what ten times the operators, pixels or weights costs a cold compile.
void printGrowth(const std::filesystem::path& weirc, const std::filesystem::path& scratch);

} // namespace weir::bench
