#pragma once

#include "base/task.h"
#include "weights/encoding.h"
#include "weights/filter.h"

#include <functional>

namespace weir::weights {

/// The order in which an NPU reads a filter.
struct StreamOrder {
    int cores = 1;
    int blockDepth = 16; ///< The orders of two ranges of channels join only at a multiple of this.
    /// One core's weights for an operation over these channels, with the NPU's padding.
    std::function<std::vector<std::int16_t>(const Filter&, Range channels, int core)> arrange;
    RecordFormat records;
};

/// Orders and compresses a filter, in the finest pieces that cost no more than about 0.5% of its size.
/// `conservative` uses only the parameters of the bitstream that Vela's own streams show.
[[nodiscard]] SharedEncoding encode(const Filter& filter, StreamOrder order, bool conservative, const Task& task = {});

} // namespace weir::weights
