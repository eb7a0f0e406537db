#pragma once

#include "weights/encoding.h"

#include <functional>

namespace weir::weights {

/// Lets a depth slice begin at any multiple of 16 channels, whatever the order of the weights, by encoding each slice
/// that is asked for as a filter of its own. That takes time for each, so it suits only a filter with few.
[[nodiscard]] SharedEncoding encodeBySlice(const Filter& filter, std::function<SharedEncoding(SharedFilter)> encode);

} // namespace weir::weights
