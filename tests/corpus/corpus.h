#pragma once

#include "support/judge.h"

#include "support/case_rows.h"

namespace weir::test {

/// Judges a case on every profile, or on those whose name holds WEIR_PROFILE, and counts its CPU operators against
/// Vela's. Returns a line for each fault.
[[nodiscard]] std::string faultsOf(const Case& sample);

/// The fewest in any of its stored files; nothing if there are none.
[[nodiscard]] std::optional<int> velaCpuOperators(const Case& sample);

} // namespace weir::test
