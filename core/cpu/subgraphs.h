#pragma once

#include "model/model.h"

namespace weir::cpu {

/// By their numbers in the file.
[[nodiscard]] inline std::vector<const Subgraph*> subgraphsOf(const Model& model)
{
    std::vector<const Subgraph*> graphs = {&model};
    for (const Subgraph& callee : model.callees) {
        graphs.push_back(&callee);
    }
    return graphs;
}

} // namespace weir::cpu
