#pragma once

#include "lower/arrays/builder.h"

namespace weir::lower {

/// The same elements along `dimension` in as few parts as possible. Parts that an earlier concatenation holds become
/// that one, which can then lie inside this; and neighbouring slices of one array become one slice.
///
///     after ab = (a, b), the parts (a, b, c)   become   (ab, c)
[[nodiscard]] std::vector<Array> fewestParts(const Builder& builder, const std::vector<Array>& parts, int dimension);

} // namespace weir::lower
