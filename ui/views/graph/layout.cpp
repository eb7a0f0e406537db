#include "ui/views/graph/layout.h"

#include "ui/views/graph/row_graph.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace weir::ui {
namespace {

/// Vertices that stand in one vertical line share a column. Columns never cross, so they can be moved whole.
struct Columns {
    struct Gap {
        int other;
        double distance;
    };

    std::vector<int> of;
    std::vector<std::vector<Gap>> left;
    std::vector<std::vector<Gap>> right;
    std::vector<std::vector<int>> linked;
    std::vector<double> x;
};

/// How much a link wants to be vertical; 0 for one that should not be. Long edges come first, then plain chains, and
/// then the trunk of a residual block. A wider fork or join looks better centred.
int straightness(const RowGraph& graph, const RowGraph::Link& link)
{
    const std::size_t fan = std::max(graph.vertices[link.upper].below.size(), graph.vertices[link.lower].above.size());
    if (graph.isWaypoint(link.upper) && graph.isWaypoint(link.lower)) {
        return 4;
    }
    if (!graph.isWaypoint(link.upper) && !graph.isWaypoint(link.lower)) {
        const auto nodesIn = [&](const std::vector<int>& list) {
            return std::count_if(list.begin(), list.end(), [&](int vertex) { return !graph.isWaypoint(vertex); });
        };
        const auto nodes =
            std::max(nodesIn(graph.vertices[link.upper].below), nodesIn(graph.vertices[link.lower].above));
        return fan == 1 ? 3 : (nodes == 1 || fan == 2 ? 2 : 0);
    }
    return fan == 1 ? 1 : 0;
}

/// For each vertex, the one straight above it, or -1.
std::vector<int> alignVertically(const RowGraph& graph)
{
    std::vector<std::tuple<int, int, int, int, int>> wishes;
    for (const RowGraph::Link& link : graph.links) {
        if (const int wish = straightness(graph, link); wish > 0) {
            wishes.emplace_back(-wish, graph.vertices[link.upper].place, graph.vertices[link.lower].place, link.upper,
                                link.lower);
        }
    }
    std::sort(wishes.begin(), wishes.end());

    std::vector<int> above(graph.vertices.size(), -1);
    std::vector<std::map<int, int>> taken(graph.rows.size());
    for (const auto& [wish, from, to, upper, lower] : wishes) {
        std::map<int, int>& lines = taken[graph.vertices[upper].row];
        const auto next = lines.lower_bound(from);
        const bool clearOnRight = next == lines.end() || (next->first > from && next->second > to);
        if (clearOnRight && (next == lines.begin() || std::prev(next)->second < to)) {
            lines.emplace(from, to);
            above[lower] = upper;
        }
    }
    return above;
}

Columns formColumns(const RowGraph& graph, const std::vector<double>& widths)
{
    const std::vector<int> above = alignVertically(graph);
    Columns columns{.of = std::vector<int>(graph.vertices.size())};
    int count = 0;
    for (const std::vector<int>& row : graph.rows) {
        for (const int vertex : row) {
            columns.of[vertex] = above[vertex] < 0 ? count++ : columns.of[above[vertex]];
        }
    }
    columns.left.resize(count);
    columns.right.resize(count);
    columns.linked.resize(count);
    const auto reach = [&](int vertex) { return graph.isWaypoint(vertex) ? 6 : widths[vertex] / 2 + 11; };
    for (const std::vector<int>& row : graph.rows) {
        for (std::size_t i = 1; i < row.size(); ++i) {
            const double distance = reach(row[i - 1]) + reach(row[i]);
            columns.left[columns.of[row[i]]].push_back({columns.of[row[i - 1]], distance});
            columns.right[columns.of[row[i - 1]]].push_back({columns.of[row[i]], distance});
        }
    }
    for (const RowGraph::Link& link : graph.links) {
        if (const int a = columns.of[link.upper], b = columns.of[link.lower]; a != b) {
            columns.linked[a].push_back(b);
            columns.linked[b].push_back(a);
        }
    }
    return columns;
}

void pullTowardsNeighbours(Columns& columns, int column)
{
    const std::vector<int>& linked = columns.linked[column];
    if (linked.empty()) {
        return;
    }
    double x = 0;
    for (const int other : linked) {
        x += columns.x[other] / static_cast<double>(linked.size());
    }
    for (const auto& [other, distance] : columns.left[column]) {
        x = std::max(x, columns.x[other] + distance);
    }
    for (const auto& [other, distance] : columns.right[column]) {
        x = std::min(x, columns.x[other] - distance);
    }
    columns.x[column] = x;
}

void placeColumns(Columns& columns)
{
    const std::size_t count = columns.left.size();
    std::vector<std::vector<int>> toTheRight(count);
    for (std::size_t column = 0; column < count; ++column) {
        for (const Columns::Gap& gap : columns.right[column]) {
            toTheRight[column].push_back(gap.other);
        }
    }
    const std::vector<int> order = topologicalOrder(toTheRight);

    // Halfway between packing to the left and to the right keeps every gap, and centres every part of the graph.
    std::vector<double> fromLeft(count);
    std::vector<double> fromRight(count);
    for (std::size_t i = 0; i < count; ++i) {
        for (const auto& [other, distance] : columns.left[order[i]]) {
            fromLeft[order[i]] = std::max(fromLeft[order[i]], fromLeft[other] + distance);
        }
        const int mirror = order[count - 1 - i];
        for (const auto& [other, distance] : columns.right[mirror]) {
            fromRight[mirror] = std::min(fromRight[mirror], fromRight[other] - distance);
        }
    }
    columns.x.resize(count);
    std::transform(fromLeft.begin(), fromLeft.end(), fromRight.begin(), columns.x.begin(),
                   [](double a, double b) { return (a + b) / 2; });

    constexpr int rounds = 16;
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < count; ++i) {
            pullTowardsNeighbours(columns, order[round % 2 == 0 ? i : count - 1 - i]);
        }
    }
}

/// Rows lie further apart where links travel far sideways.
std::vector<double> rowTops(const RowGraph& graph, const Columns& columns, double nodeHeight)
{
    std::vector<double> travel(graph.rows.size());
    for (const RowGraph::Link& link : graph.links) {
        double& most = travel[graph.vertices[link.upper].row];
        most = std::max(most, std::abs(columns.x[columns.of[link.upper]] - columns.x[columns.of[link.lower]]));
    }
    std::vector<double> tops = {0};
    for (const double sideways : travel) {
        tops.push_back(tops.back() + nodeHeight + 40 + std::round(std::clamp((sideways - 120) / 10, 0.0, 50.0)));
    }
    return tops;
}

} // namespace

GraphLayout layOutGraph(const std::vector<double>& widths, double height, const std::vector<LayoutEdge>& edges)
{
    const int nodeCount = static_cast<int>(widths.size());
    const RowGraph graph = arrangeInRows(nodeCount, edges);
    Columns columns = formColumns(graph, widths);
    placeColumns(columns);
    const std::vector<double> tops = rowTops(graph, columns, height);
    const auto topOf = [&](int vertex) {
        return QPointF(std::round(columns.x[columns.of[vertex]]), tops[graph.vertices[vertex].row]);
    };
    // A link leaves and enters a node on the side that it is bound for.
    const auto portOf = [&](int vertex, int other) {
        const double most = graph.isWaypoint(vertex) ? 0 : widths[vertex] * 0.36;
        return topOf(vertex) + QPointF(std::clamp((topOf(other).x() - topOf(vertex).x()) * 0.4, -most, most), 0);
    };

    GraphLayout layout;
    for (int node = 0; node < nodeCount; ++node) {
        layout.nodes.emplace_back(topOf(node) - QPointF(widths[node] / 2, 0), QSizeF(widths[node], height));
    }
    std::vector<std::size_t> linkInto(graph.vertices.size());
    for (const auto& [upper, lower, edge] : graph.links) {
        const QPointF from = portOf(upper, lower) + QPointF(0, height);
        const QPointF to = portOf(lower, upper);
        if (!graph.isWaypoint(lower)) {
            layout.links.push_back({edge, from, to, to.y(), lower});
        } else if (graph.isWaypoint(upper) && from.x() == to.x()) {
            linkInto[lower] = linkInto[upper];
            layout.links[linkInto[lower]].bottom = to.y() + height;
        } else {
            linkInto[lower] = layout.links.size();
            layout.links.push_back({edge, from, to, to.y() + height});
        }
    }
    return layout;
}

} // namespace weir::ui
