#pragma once

#include "cpu/lifetimes.h"

namespace weir::cpu {

/// An activation or a work buffer.
struct ArenaRequest {
    Bytes size = 0;
    Lifetime lifetime;
    Bytes offset = -1; ///< Negative unless the file's plan gives one.
};

/// The highest end once TFLite Micro's greedy planner has placed the rest. Their order breaks ties. If millions of
/// pairs are live together, it is only an upper bound.
[[nodiscard]] Bytes headBytesOf(std::vector<ArenaRequest> buffers);

} // namespace weir::cpu
