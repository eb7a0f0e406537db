#pragma once

#include "schedule/variants/run_table.h"

namespace weir::schedule {

/// The ways through a network under one limit, if only live bytes had to fit: the cuts between nodes, joined by runs.
/// In Dedicated SRAM mode a cut appears a few times, with different choices of which live tensors are in DRAM.
struct CutGraph {
    struct Edge {
        int run = 0;
        int to = 0;
        SpillMask spills = 0;
        Bytes liveThroughBytes = 0; ///< Live in SRAM throughout, and not touched.
        double leastRounds = 0;
        Option cheapest; ///< Only the sketch's cost, if it has no variant yet.
    };

    struct Cut {
        int position = 0;
        Cycles costToEnd = 0;
        Range edges;
        int cheapestEdge = 0; ///< It begins the cheapest way to the end.
    };

    std::vector<Cut> cuts; ///< Edges lead to earlier ones. The first is the end of the network.
    std::vector<Edge> edges;
    std::optional<int> start; ///< Nothing if no way fits.

    /// The edges of the cheapest way from the start.
    [[nodiscard]] std::vector<const Edge*> cheapestPath() const;
};

/// Ways to get fewer stripes where there is a cache, at a cost in time.
struct StripeSavings {
    /// A tensor lies in DRAM, to leave rings the room, if its spill share is under this times its share of the cache.
    double spillShareWorthCache = 0;
    /// No cascade without a window begins at this node or later.
    int endOfCascades = std::numeric_limits<int>::max();
};

/// No edge has a variant yet.
[[nodiscard]] CutGraph sketchCutGraph(const RunTable& runs, Bytes limit, StripeSavings savings, const Task& task);

} // namespace weir::schedule
