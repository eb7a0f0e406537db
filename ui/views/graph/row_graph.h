#pragma once

#include "ui/views/graph/layout.h"

namespace weir::ui {

/// A graph whose links all join neighbouring rows. An edge that spans rows passes through one chain of waypoints,
/// which all its readers share.
struct RowGraph {
    struct Link {
        int upper;
        int lower;
        int edge;
    };

    struct Vertex {
        int row = 0;
        int place = 0; ///< Within its row.
        std::vector<int> above;
        std::vector<int> below;
    };

    int nodeCount = 0;
    std::vector<Vertex> vertices; ///< The nodes, then the waypoints.
    std::vector<Link> links;
    std::vector<std::vector<int>> rows;

    [[nodiscard]] bool isWaypoint(int vertex) const { return vertex >= nodeCount; }
};

/// Each vertex after all that lead to it. A cycle is broken at its lowest index.
[[nodiscard]] std::vector<int> topologicalOrder(const std::vector<std::vector<int>>& successors);

/// Ranks by longest path, and orders each row for few crossings.
[[nodiscard]] RowGraph arrangeInRows(int nodeCount, const std::vector<LayoutEdge>& edges);

} // namespace weir::ui
