#pragma once

#include "base/geometry.h"
#include "base/units.h"

#include <vector>

namespace weir::allocate {

struct LiveRange {
    Bytes size = 0;
    Range steps;
    Bytes alignment = 1;
};

struct Packing {
    std::vector<Bytes> addresses;
    Bytes bytes = 0;
};

/// Addresses for items that are each live whole, in a memory without a limit, trying to keep the last byte low.
[[nodiscard]] Packing placeByLiveRange(const std::vector<LiveRange>& items);

} // namespace weir::allocate
