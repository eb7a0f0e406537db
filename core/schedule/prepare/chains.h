#pragma once

#include "graph/graph.h"

#include <span>

namespace weir::schedule {

/// Operations whose order is free but for the flow of data, joined into chains without forks.
struct ChainGraph {
    struct Chain {
        std::vector<graph::OperationId> operations;
        std::vector<int> before; ///< Sorted, as the next.
        std::vector<int> after;
        std::vector<int> values;
    };

    struct Value {
        Bytes bytes = 0;
        bool isLiveIn = false;
        bool isLiveOut = false;
        std::vector<int> chains;
    };

    std::vector<Chain> chains; ///< In the order in which they were given.
    std::vector<Value> values;
    bool isOnCpu = false; ///< Then each operation is a chain, and needs its inputs and outputs at once.
};

/// For some of an order's operations. `lives` are the places in that order over which each value is needed. Nothing if
/// there are too many dependences to list.
[[nodiscard]] std::optional<ChainGraph> chainsIn(const graph::Graph& graph, std::span<const graph::OperationId> order,
                                                 Range places, const IdVector<graph::ValueId, Range>& lives);

} // namespace weir::schedule
