#pragma once

#include "lower/arrays/builder.h"

namespace weir::lower {

/// An array inside a border. `amounts` holds, for each dimension, the border before it and the one after.
[[nodiscard]] Array padded(Builder& builder, const Array& array, const std::vector<int>& amounts, std::int64_t fill);

} // namespace weir::lower
