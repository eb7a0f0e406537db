#include "ui/views/graph/row_graph.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <set>

namespace weir::ui {
namespace {

using Neighbours = std::vector<int> RowGraph::Vertex::*;

std::vector<int> rankNodes(int count, const std::vector<LayoutEdge>& edges)
{
    std::vector<std::vector<int>> successors(count);
    for (const LayoutEdge& edge : edges) {
        successors[edge.source].insert(successors[edge.source].end(), edge.targets.begin(), edge.targets.end());
    }
    const std::vector<int> order = topologicalOrder(successors);
    std::vector<int> ranks(count);
    std::vector<int> inputs(count);
    std::vector<bool> ranked(count);
    for (const int node : order) {
        ranked[node] = true;
        for (const int next : successors[node]) {
            if (!ranked[next]) {
                ranks[next] = std::max(ranks[next], ranks[node] + 1);
                ++inputs[next];
            }
        }
    }
    // A short branch sinks to where it is used, which is also when it tends to run.
    for (auto i = order.size(); i-- > 0;) {
        const int node = order[i];
        int nearest = INT_MAX;
        for (const int next : successors[node]) {
            nearest = std::min(nearest, ranks[next]);
        }
        if (inputs[node] <= 1 && nearest != INT_MAX) {
            ranks[node] = std::max(ranks[node], nearest - 1);
        }
    }
    return ranks;
}

void addLink(RowGraph& graph, int upper, int lower, int edge)
{
    graph.links.push_back({upper, lower, edge});
    graph.vertices[upper].below.push_back(lower);
    graph.vertices[lower].above.push_back(upper);
}

void addEdge(RowGraph& graph, const LayoutEdge& edge, int index)
{
    std::set<std::pair<int, int>> targets;
    for (const int target : edge.targets) {
        targets.emplace(graph.vertices[target].row, target);
    }
    int tail = edge.source;
    for (const auto& [row, target] : targets) {
        while (graph.vertices[tail].row + 1 < row) {
            graph.vertices.push_back({.row = graph.vertices[tail].row + 1});
            const int waypoint = static_cast<int>(graph.vertices.size()) - 1;
            addLink(graph, std::exchange(tail, waypoint), waypoint, index);
        }
        if (row > graph.vertices[tail].row) {
            addLink(graph, tail, target, index);
        }
    }
}

void renumber(RowGraph& graph, const std::vector<int>& row)
{
    for (int place = 0; place < std::ssize(row); ++place) {
        graph.vertices[row[place]].place = place;
    }
}

void sortByBarycentre(RowGraph& graph, std::vector<int>& row, Neighbours side)
{
    // A vertex without neighbours on that side keeps its place.
    std::vector<std::pair<double, int>> keyed;
    std::vector<int> places;
    for (const int vertex : row) {
        if (const std::vector<int>& others = graph.vertices[vertex].*side; !others.empty()) {
            double sum = 0;
            for (const int other : others) {
                sum += graph.vertices[other].place;
            }
            keyed.emplace_back(sum / static_cast<double>(others.size()), vertex);
            places.push_back(graph.vertices[vertex].place);
        }
    }
    std::stable_sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t i = 0; i < keyed.size(); ++i) {
        row[places[i]] = keyed[i].second;
    }
    renumber(graph, row);
}

/// How many crossings there are with `left` before `right`, less those with the two exchanged.
int gainFromSwap(const RowGraph& graph, int left, int right)
{
    int gain = 0;
    for (const Neighbours side : {&RowGraph::Vertex::above, &RowGraph::Vertex::below}) {
        for (const int a : graph.vertices[left].*side) {
            for (const int b : graph.vertices[right].*side) {
                gain += std::clamp(graph.vertices[a].place - graph.vertices[b].place, -1, 1);
            }
        }
    }
    return gain;
}

void swapNeighbours(RowGraph& graph)
{
    for (std::vector<int>& row : graph.rows) {
        for (std::size_t i = 1; i < row.size(); ++i) {
            if (gainFromSwap(graph, row[i - 1], row[i]) > 0) {
                std::swap(graph.vertices[row[i - 1]].place, graph.vertices[row[i]].place);
                std::swap(row[i - 1], row[i]);
            }
        }
    }
}

std::int64_t countCrossings(const RowGraph& graph)
{
    std::int64_t crossings = 0;
    for (const std::vector<int>& row : graph.rows) {
        std::vector<int> ends;
        for (const int vertex : row) {
            for (const int lower : graph.vertices[vertex].below) {
                crossings += ends.end() - std::upper_bound(ends.begin(), ends.end(), graph.vertices[lower].place);
            }
            for (const int lower : graph.vertices[vertex].below) {
                const int place = graph.vertices[lower].place;
                ends.insert(std::upper_bound(ends.begin(), ends.end(), place), place);
            }
        }
    }
    return crossings;
}

void reduceCrossings(RowGraph& graph)
{
    constexpr int mostSweeps = 12;
    std::vector<std::vector<int>> best;
    std::int64_t fewest = INT64_MAX;
    for (int sweep = 0; sweep < mostSweeps && fewest > 0; ++sweep) {
        const bool downward = sweep % 2 == 0;
        for (std::size_t i = 0; i < graph.rows.size(); ++i) {
            sortByBarycentre(graph, graph.rows[downward ? i : graph.rows.size() - 1 - i],
                             downward ? &RowGraph::Vertex::above : &RowGraph::Vertex::below);
        }
        swapNeighbours(graph);
        swapNeighbours(graph);
        if (const std::int64_t crossings = countCrossings(graph); crossings < fewest) {
            fewest = crossings;
            best = graph.rows;
        }
    }
    graph.rows = std::move(best);
    for (const std::vector<int>& row : graph.rows) {
        renumber(graph, row);
    }
}

} // namespace

std::vector<int> topologicalOrder(const std::vector<std::vector<int>>& successors)
{
    const int count = static_cast<int>(successors.size());
    std::vector<int> waiting(count);
    for (const std::vector<int>& list : successors) {
        for (const int next : list) {
            ++waiting[next];
        }
    }
    std::vector<int> order;
    for (int vertex = 0; vertex < count; ++vertex) {
        if (waiting[vertex] == 0) {
            order.push_back(vertex);
        }
    }
    int stuck = 0;
    for (int done = 0; done < count; ++done) {
        if (done == std::ssize(order)) {
            while (waiting[stuck] <= 0) {
                ++stuck;
            }
            waiting[stuck] = 0;
            order.push_back(stuck);
        }
        for (const int next : successors[order[done]]) {
            if (--waiting[next] == 0) {
                order.push_back(next);
            }
        }
    }
    return order;
}

RowGraph arrangeInRows(int nodeCount, const std::vector<LayoutEdge>& edges)
{
    RowGraph graph{.nodeCount = nodeCount};
    for (const int rank : rankNodes(nodeCount, edges)) {
        graph.vertices.push_back({.row = rank});
    }
    for (int index = 0; index < std::ssize(edges); ++index) {
        addEdge(graph, edges[index], index);
    }
    for (int index = 0; index < std::ssize(graph.vertices); ++index) {
        RowGraph::Vertex& vertex = graph.vertices[index];
        graph.rows.resize(std::max<std::size_t>(graph.rows.size(), vertex.row + 1));
        vertex.place = static_cast<int>(graph.rows[vertex.row].size());
        graph.rows[vertex.row].push_back(index);
    }
    reduceCrossings(graph);
    return graph;
}

} // namespace weir::ui
