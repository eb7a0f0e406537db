#pragma once

#include "dice.h"
#include "support/model_builder.h"

namespace weir::test {

/// A random network while it grows.
struct GrowingNetwork {
    ModelBuilder net;
    Dice dice;
    std::int64_t mostElements = 0;
    std::vector<TensorId> activations; ///< The quantised ones, which later layers may read.

    [[nodiscard]] Shape shape(TensorId id) { return net[id].shape; }
    [[nodiscard]] int rank(TensorId id) { return static_cast<int>(net[id].shape.size()); }
    [[nodiscard]] bool isWide(TensorId id) { return net[id].type == DataType::Int16; }
    [[nodiscard]] int anyAxis(TensorId id) { return dice.between(0, rank(id) - 1); }
};

/// Adds a layer or a small pattern that reads `x`, and returns its results; none if it does not suit `x`.
using AddLayers = std::vector<TensorId> (*)(GrowingNetwork& growth, TensorId x);

struct GrowthRule {
    AddLayers grow;
    int weight;            ///< How often it is chosen, relative to the others.
    bool cascades = false; ///< Whether it is used in networks that are meant to be cut into stripes.
};

namespace arithmetic {
[[nodiscard]] std::vector<GrowthRule> growthRules();
}

namespace movement {
[[nodiscard]] std::vector<GrowthRule> growthRules();
}

/// A random valid model of a few small layers.
[[nodiscard]] Model randomNetwork(std::uint64_t seed);

} // namespace weir::test
