#pragma once

#include <string>

namespace weir::lower {

/// docs/operators.md, written from the rules that decide where operators run.
[[nodiscard]] std::string operatorManual();

} // namespace weir::lower
