#pragma once

#include "weights/order.h"

namespace weir::weights {

/// Orders and compresses a filter, in the finest pieces that cost no more than about 0.5% of its size.
[[nodiscard]] std::shared_ptr<const Encoding> encode(const Filter& filter, const Layout& layout, bool conservative,
                                                     const Task& task = {});

} // namespace weir::weights
