// A* through the cut graph. A state is a cut with the addresses of all that is live there. A move takes one variant of
// a run and places its buffers, with those that outlive it at the bottom or the top of the memory. The heuristic is the
// cost of the rest if only live bytes had to fit.
//
// Placing is the dear part, so a move waits in the queue unplaced. If it does not fit when its turn comes, the run's
// next variant is queued instead. To go back, a move must promise to save a share of the work that it would redo, so a
// failure is mended near where it is. Only a few states are kept at each cut, and a search that makes no headway gives
// up, so it may miss a path that exists.

#include "schedule/search/path_search.h"

#include "schedule/tuning.h"
#include "schedule/variants/variant_ranking.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace weir::schedule {
namespace {

using allocate::End;

/// Whether the limit is so far above what the cheapest path needs that the top of the memory is best left alone.
bool isRoomy(const CutGraph& graph, Bytes limit)
{
    return std::ranges::all_of(graph.cheapestPath(), [&](const CutGraph::Edge* edge) {
        return (edge->liveThroughBytes + edge->cheapest.variant->heldBytes) * tuning::roomyFactor <= limit;
    });
}

void sumUp(PlacedPath& path)
{
    Bytes before = 0;
    for (const PlacedRun& placed : path.runs) {
        path.liveBytes = std::max(path.liveBytes, placed.variant->liveBytes + placed.liveThroughBytes);
        const std::vector<Bytes>& sizes = placed.variant->striped->sizes();
        const Bytes weights = std::reduce(placed.weightBytes.begin(), placed.weightBytes.end());
        Bytes all = placed.liveThroughBytes + weights;
        for (std::size_t buffer = 0; buffer < sizes.size(); ++buffer) {
            all += placed.addresses[buffer] ? sizes[buffer] : 0;
        }
        path.bytesWithPrefetch = std::max(path.bytesWithPrefetch, std::exchange(before, all) + weights);
    }
}

class PathSearch {
public:
    explicit PathSearch(const PathQuery& query)
        : m_query(query), m_runs(query.runs), m_graph(query.graph), m_isRoomy(isRoomy(m_graph, query.limit)),
          m_mostStates(std::clamp<std::size_t>(tuning::statesInSearch / (m_runs.workload().nodes.size() + 1),
                                               tuning::fewestStatesAtCut, tuning::mostStatesAtCut)),
          m_statesAt(m_graph.cuts.size())
    {
    }

    std::optional<PlacedPath> run(const Task& task)
    {
        // The newer state goes first. Inputs at the top leave the bottom to what the CPU needs later.
        for (const End end : m_isRoomy ? std::array{End::Top, End::Bottom} : std::array{End::Bottom, End::Top}) {
            if (std::optional<Residents> residents = m_query.placer.stackInputs(end)) {
                arrive({.cut = m_graph.start.value_or(0), .placed = {.residents = std::move(*residents)}});
            }
        }
        while (!m_finish && !m_moves.empty() && m_patience > 0) {
            task.checkpoint();
            if (m_query.effortLeft < 0 && m_charge < 1) {
                hurry();
            }
            std::ranges::pop_heap(m_moves, std::less<>());
            const Move move = m_moves.back();
            m_moves.pop_back();
            attempt(move);
        }
        return m_finish ? std::optional(pathTo(*m_finish)) : std::nullopt;
    }

private:
    struct State {
        int cut = 0;
        int previous = -1;
        Cycles cost = 0;
        PlacedRun placed;
    };

    struct Move {
        std::int64_t priority = 0; ///< In whole cycles, so that equal paths tie.
        int state = 0;
        int edge = 0;
        int rank = 0; ///< Of the variant.
        bool atOtherEnd = false;
        bool isCosted = true; ///< If not, its priority is only a bound.

        /// The queue's top is the cheapest, and then the newest, which is nearest to the finish.
        bool operator<(const Move& other) const
        {
            return std::tie(other.priority, state, other.edge, other.atOtherEnd) <
                   std::tie(priority, other.state, edge, atOtherEnd);
        }
    };

    /// From now on, no saving is worth redoing work for.
    void hurry()
    {
        const double charge = std::exchange(m_charge, 1);
        for (Move& move : m_moves) {
            move.priority += std::llround((1 - charge) * m_graph.cuts[m_states[move.state].cut].costToEnd);
        }
        std::ranges::make_heap(m_moves, std::less<>());
    }

    void arrive(State state)
    {
        std::vector<int>& known = m_statesAt[state.cut];
        if (std::ranges::any_of(
                known, [&](int other) { return m_states[other].placed.residents == state.placed.residents; })) {
            return;
        }
        const int index = known.emplace_back(static_cast<int>(m_states.size()));
        const CutGraph::Cut& cut = m_graph.cuts[state.cut];
        m_states.push_back(std::move(state));
        if (cut.position > m_furthest) {
            m_furthest = cut.position;
            m_patience = tuning::mostBuffersWithoutHeadway;
        }
        if (cut.position == m_runs.workload().nodeCount()) {
            m_finish = index;
        }
        for (int edge = cut.edges.begin; edge < cut.edges.end; ++edge) {
            const Option& cheapest = m_graph.edges[edge].cheapest;
            offer({.state = index, .edge = edge, .isCosted = cheapest.variant != nullptr}, cheapest.cost);
        }
    }

    void offer(Move move, Cycles cost)
    {
        const State& state = m_states[move.state];
        const Cycles rest = m_graph.cuts[state.cut].costToEnd;
        const Cycles via = cost + m_graph.cuts[m_graph.edges[move.edge].to].costToEnd;
        // A sketch errs low, and its edge lost to the cut's first all the same.
        const Cycles estimate = state.cost + (move.isCosted ? via : std::max(via, rest + 1));
        if (estimate < m_query.costToBeat) {
            move.priority = std::llround(estimate + m_charge * rest);
            m_moves.push_back(move);
            std::ranges::push_heap(m_moves, std::less<>());
        }
    }

    Option optionOf(int index, int rank)
    {
        const CutGraph::Edge& edge = m_graph.edges[index];
        if (rank == 0 && edge.cheapest.variant != nullptr) {
            return edge.cheapest;
        }
        auto ranking = m_rankings.find(index);
        if (ranking == m_rankings.end()) {
            const RunVariants& variants = m_runs.variants(edge.run, edge.spills);
            const Bytes room = m_query.limit - edge.liveThroughBytes;
            const int firstRate = variants.stripings().rateFor(edge.leastRounds);
            ranking =
                m_rankings.try_emplace(index, variants, room, firstRate, variants.cheapest(room, firstRate)).first;
        }
        return ranking->second.at(rank);
    }

    void attempt(Move move)
    {
        const CutGraph::Edge& edge = m_graph.edges[move.edge];
        if (m_statesAt[edge.to].size() >= m_mostStates) {
            return;
        }
        const Option option = optionOf(move.edge, move.rank);
        if (!std::exchange(move.isCosted, true)) {
            offer(move, option.cost);
            return;
        }
        if (move.rank == 0 && !move.atOtherEnd) {
            offer({.state = move.state, .edge = move.edge, .atOtherEnd = true}, option.cost);
        }
        const Residents& before = m_states[move.state].placed.residents;
        PlacedRun placed = {&m_runs.run(edge.run), &m_runs.variants(edge.run, edge.spills).spills(),
                            edge.liveThroughBytes, option.variant};
        const bool prefersBottom = m_isRoomy || m_query.placer.endFor(*placed.run, before) == End::Bottom;
        const int buffers = static_cast<int>(placed.run->buffers.size()) + placed.run->nodes.size();
        int& failures = m_failures[{move.edge, move.rank}];
        if (failures < 2 || failures * buffers < tuning::mostFailedBuffers) {
            m_patience -= buffers;
            m_query.effortLeft -= buffers;
            if (m_query.placer.place(placed, before, prefersBottom != move.atOtherEnd ? End::Bottom : End::Top)) {
                const Cycles cost = std::max(option.cost, option.variant->cost + stallForLoad(move.state, placed));
                arrive({edge.to, move.state, m_states[move.state].cost + cost, std::move(placed)});
                return;
            }
            ++failures;
        }
        // The next is costed only if its turn comes.
        offer({.state = move.state,
               .edge = move.edge,
               .rank = move.rank + 1,
               .atOtherEnd = move.atOtherEnd,
               .isCosted = false},
              option.cost);
    }

    /// What a run waits for its first weights, if their addresses leave no room to load them during the run before.
    /// Only a wait that matters to the whole network counts, since it sends the search back.
    [[nodiscard]] Cycles stallForLoad(int state, const PlacedRun& placed) const
    {
        const NodeCosts& costs = m_runs.costs();
        const NodeChoice& choice = placed.variant->node(0);
        const PlacedRun& before = m_states[state].placed;
        if (choice.weightBuffers == 0 || before.run == nullptr || costs.isLoadExposed(placed.run->nodes.begin)) {
            return 0;
        }
        const Bytes first = placed.weightBytes.front() / choice.weightBuffers;
        const Bytes wanted =
            placed.variant->spareBytesWanted > 0 ? std::min(first, placed.variant->spareBytesWanted) : first;
        const Cycles stall = costs.dmaCycles(static_cast<double>(wanted));
        const bool matters = stall > tuning::stallWorthOtherAddresses * m_runs.costWhenFastest();
        return matters && !m_query.placer.leavesRoom(before, placed, wanted) ? stall : 0;
    }

    PlacedPath pathTo(int finish)
    {
        PlacedPath path = {.cost = m_states[finish].cost};
        int index = finish;
        for (; m_states[index].previous >= 0; index = m_states[index].previous) {
            path.runs.push_back(std::move(m_states[index].placed));
        }
        path.atStart = std::move(m_states[index].placed.residents);
        std::ranges::reverse(path.runs);
        sumUp(path);
        return path;
    }

    const PathQuery& m_query;
    const RunTable& m_runs;
    const CutGraph& m_graph;
    bool m_isRoomy;
    std::size_t m_mostStates;
    std::vector<std::vector<int>> m_statesAt;
    std::vector<State> m_states;
    std::unordered_map<int, VariantRanking> m_rankings; ///< By edge.
    std::map<std::pair<int, int>, int> m_failures;      ///< By edge and rank.
    std::vector<Move> m_moves;                          ///< A heap.
    double m_charge = tuning::backtrackingCharge;
    int m_furthest = -1;
    int m_patience = 0;
    std::optional<int> m_finish;
};

} // namespace

std::optional<PlacedPath> findPath(const PathQuery& query, const Task& task)
{
    return PathSearch(query).run(task);
}

} // namespace weir::schedule
