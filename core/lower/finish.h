#pragma once

#include "lower/draft.h"

namespace weir::lower {

/// The values that are still in use, with equal constants, filters and tables made one, and the steps as operations.
/// The only moves left must be whole copies. Outcomes are left empty.
[[nodiscard]] Graph finish(Draft draft);

} // namespace weir::lower
