#pragma once

#include "app/weirc/input.h"

namespace weir::app {

/// Adds `--show`, which names parts of a report to print.
void addShowFlag(CommandLine& line, std::vector<std::string>& sections);

[[nodiscard]] const std::vector<std::string>& sectionNames();

/// Those sections, once each, with a blank line between them.
[[nodiscard]] std::string sectionsText(const std::vector<std::string>& sections, const Input& input,
                                       const Compilation& compilation);

/// Each value of a target, with the file and line that gave it.
[[nodiscard]] std::string configurationText(const TargetChoice& choice);

/// A summary's table, and the warnings that follow it, which belong on standard error.
[[nodiscard]] std::pair<std::string, std::vector<std::string>> splitWarnings(std::string_view summary);

/// A line for each reason that keeps operators on the CPU.
[[nodiscard]] std::string cpuOperatorsText(const Compilation& compilation);

} // namespace weir::app
