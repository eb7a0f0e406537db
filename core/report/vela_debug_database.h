#pragma once

#include "compiler/compilation.h"

namespace weir::report {

/// `<stem>_debug.xml`: those tables of Vela's debug database that tie a position in a stream to a source operator
/// (docs/pytorch.md). The compilation must be of a source model.
[[nodiscard]] std::string velaDebugDatabase(const Compilation& compilation);

} // namespace weir::report
