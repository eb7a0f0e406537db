#pragma once

#include "weights/cache.h"

namespace weir::weights {

/// A Format reduced to what decides one filter's order (docs/hardware/weights.md, section 2), so that formats with
/// the same streams have equal layouts.
struct Layout {
    Order order = Order::DepthFirst;
    int cores = 1;
    int group = 8;       ///< Output channels in a micro-block.
    int blockDepth = 16; ///< Over both cores.
    int inputBlock = 32;
    int tapMultiple = 1;
    int tileHeight = 8;
    int tileWidth = 8;

    friend constexpr auto operator<=>(const Layout&, const Layout&) = default;
};

[[nodiscard]] Layout layoutOf(const Filter& filter, const Format& format);

/// One core's weights for an operation over `channels`, padded and in the order that the hardware reads.
[[nodiscard]] std::vector<std::int16_t> orderWeights(const Filter& filter, const Layout& layout, Range channels,
                                                     int core);

} // namespace weir::weights
