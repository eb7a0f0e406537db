#pragma once

#include "weights/encoding.h"

#include <functional>

namespace weir::weights {

/// For an order that differs in every second block of a kernel, and so depends on the block with which a depth slice
/// begins. `fromOddBlock` is called when a slice first begins with an odd one.
[[nodiscard]] SharedEncoding alternating(int blockDepth, SharedEncoding fromEvenBlock,
                                         std::function<SharedEncoding()> fromOddBlock);

} // namespace weir::weights
