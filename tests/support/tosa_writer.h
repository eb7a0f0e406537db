#pragma once

#include "model/tosa.h"

namespace weir::test {

/// What a .tosa holds. It need not be valid.
struct TosaGraph {
    Model model; ///< Only its tensors, inputs and outputs. A tensor whose name begins with "shape" is written as one.
    std::vector<tosa::Node> nodes;
    int majorVersion = 1;
    int minorVersion = 0;
};

/// The constants' operators come first, and then the nodes in their order.
[[nodiscard]] Blob writeTosa(const TosaGraph& graph);

} // namespace weir::test
