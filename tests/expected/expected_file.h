#pragma once

#include "compiler/compiler.h"
#include "support/cases.h"

#include <functional>

namespace weir::test {

/// One line for each case: its name, and what `describe` makes of it. The cases are worked on all cores.
[[nodiscard]] std::vector<std::string> linesFor(const std::vector<Case>& cases,
                                                const std::function<std::string(Compiler&)>& describe);

/// The lines that differ from those in tests/data/expected/`name`; empty if none does. With WEIR_REFRESH set, the file
/// is written first.
[[nodiscard]] std::string changesFrom(const std::string& name, const std::string& heading,
                                      const std::vector<std::string>& lines);

} // namespace weir::test
