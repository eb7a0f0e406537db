#pragma once

#include <QRectF>

#include <vector>

namespace weir::ui {

/// One tensor, from its writer to all its readers.
struct LayoutEdge {
    int source = 0;
    std::vector<int> targets;
};

/// A piece of an edge: a curve from `from` to `to`, and then straight down to `bottom`.
struct LayoutLink {
    int edge = 0;
    QPointF from;
    QPointF to;
    double bottom = 0;
    int target = -1; ///< The node that it enters, or -1 if the edge goes on.
};

struct GraphLayout {
    std::vector<QRectF> nodes;
    std::vector<LayoutLink> links;
};

/// Lays a graph out from the top down, in rows. Nodes never overlap, edges never pass through them, and chains are
/// straight. An edge that would close a cycle is left out.
[[nodiscard]] GraphLayout layOutGraph(const std::vector<double>& widths, double height,
                                      const std::vector<LayoutEdge>& edges);

} // namespace weir::ui
