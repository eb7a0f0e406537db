// A* through the cut graph. A state is a cut with the addresses of all that is live there. A move takes one variant of
// a run and places its buffers, with those that outlive it at the bottom or the top of the memory. The heuristic is the
// cost of the rest if only live bytes had to fit.
//
// Placing is the dear part, so a move waits in the queue unplaced. If it does not fit when its turn comes, the run's
// next variant is queued instead. Only a few states are kept at each cut, so the search may miss a path that exists.

#include "schedule/search/path_search.h"

#include "schedule/tuning.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace weir::schedule {
namespace {

using allocate::End;

class PathSearch {
public:
    explicit PathSearch(const PathQuery& query)
        : m_workload(query.workload), m_cutGraph(query.cutGraph), m_encodings(query.encodings),
          m_preallocation(query.preallocation), m_limit(query.limit), m_bounds(query.bounds),
          m_statesAt(query.cutGraph.cuts().size()), m_rankings(query.cutGraph.edgeCount())
    {
    }

    std::optional<PlacedPath> run(Cycles costToBeat, const Task& task)
    {
        for (const End end : {End::Bottom, End::Top}) {
            if (std::optional<Residents> residents = stackInputs(end)) {
                arrive({.placed = {.residents = std::move(*residents)}});
            }
        }
        while (!m_finish && !m_moves.empty() && static_cast<Cycles>(m_moves.top().estimate) < costToBeat) {
            task.checkpoint();
            const Move move = m_moves.top();
            m_moves.pop();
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
        std::int64_t estimate = 0; ///< In whole cycles, so that equal paths tie.
        int state = 0;
        int edge = 0;
        int variant = 0;
        End end = End::Bottom;

        /// The queue's top is the cheapest, and then the newest, which is nearest to the finish.
        bool operator<(const Move& other) const
        {
            return std::tie(other.estimate, state, other.edge, other.end) < std::tie(estimate, other.state, edge, end);
        }
    };

    /// State goes at the bottom for good. Of the inputs, the one that is needed longest goes nearest the end.
    [[nodiscard]] std::optional<Residents> stackInputs(End end) const
    {
        std::vector<StorageId> inputs = m_cutGraph.liveAt(0);
        std::erase_if(inputs,
                      [&](StorageId id) { return m_workload.hasCache() || m_workload.storages[id].isSeparate; });
        sortByLastUse(inputs, [](StorageId storage) { return storage; });
        Residents residents;
        ByteRange free = {0, m_limit};
        for (const StorageId id : inputs) {
            const Storage& storage = m_workload.storages[id];
            if (const std::optional<Bytes> assigned = m_preallocation.addresses[id]) {
                residents.emplace_back(id, *assigned); // Then so is every input.
            } else if (end == End::Bottom || storage.isState) {
                free.begin =
                    residents.emplace_back(id, roundUp(free.begin, storage.addressStep)).second + storage.bytes;
            } else {
                residents.emplace_back(id, free.end = (free.end - storage.bytes) & -storage.addressStep);
            }
        }
        std::sort(residents.begin(), residents.end());
        return free.size() >= 0 ? std::optional(residents) : std::nullopt;
    }

    template <typename T, typename StorageOf>
    void sortByLastUse(std::vector<T>& items, StorageOf storageOf) const
    {
        if (items.size() < 2) {
            return; // Sorting would allocate.
        }
        std::stable_sort(items.begin(), items.end(), [&](T a, T b) {
            return m_workload.storages[storageOf(a)].liveRange.end > m_workload.storages[storageOf(b)].liveRange.end;
        });
    }

    void arrive(State state)
    {
        std::vector<int>& known = m_statesAt[state.cut];
        if (std::any_of(known.begin(), known.end(),
                        [&](int other) { return m_states[other].placed.residents == state.placed.residents; })) {
            return;
        }
        const int index = known.emplace_back(static_cast<int>(m_states.size()));
        const CutGraph::Cut& cut = m_cutGraph.cuts()[state.cut];
        m_states.push_back(std::move(state));
        if (cut.position == m_workload.nodeCount()) {
            m_finish = index;
        }
        for (int edge = 0; edge < std::ssize(cut.edges); ++edge) {
            for (const End end : {End::Bottom, End::Top}) {
                offer({.state = index, .edge = edge, .end = end});
            }
        }
    }

    [[nodiscard]] const CutGraph::Edge& edgeOf(const Move& move) const
    {
        return m_cutGraph.cuts()[m_states[move.state].cut].edges[move.edge];
    }

    struct Option {
        Cycles cost = 0;
        const Variant* variant = nullptr;
    };

    /// An edge's variants whose live bytes fit, cheapest first under this limit. They are ranked as they are asked for,
    /// and mostly only the first is.
    struct Ranking {
        std::size_t considered = 0; ///< Of the edge's variants.
        std::vector<Option> options;
    };

    std::optional<Option> optionOf(const CutGraph::Edge& edge, std::size_t rank)
    {
        auto& [considered, options] = m_rankings[edge.index];
        const std::vector<Variant>& variants = *edge.variants;
        const Bytes room = m_limit - edge.liveThroughBytes;
        // A limit only ever adds to a variant's cost, so one that is dearer without it cannot overtake.
        for (; considered < variants.size(); ++considered) {
            const Variant& variant = variants[considered];
            if (rank < options.size() && options[rank].cost <= variant.cost) {
                break;
            }
            if (variant.liveBytes <= room) {
                const Option option = {variant.costWithin(room), &variant};
                options.insert(std::ranges::upper_bound(options, option.cost, {}, &Option::cost), option);
            }
        }
        return rank < options.size() ? std::optional(options[rank]) : std::nullopt;
    }

    void offer(Move move)
    {
        const CutGraph::Edge& edge = edgeOf(move);
        if (const auto option = std::isfinite(m_bounds[edge.to]) ? optionOf(edge, move.variant) : std::nullopt) {
            move.estimate = std::llround(m_states[move.state].cost + option->cost + m_bounds[edge.to]);
            m_moves.push(move);
        }
    }

    void attempt(Move move)
    {
        const CutGraph::Edge& edge = edgeOf(move);
        if (m_statesAt[edge.to].size() >= tuning::mostStatesAtCut) {
            return;
        }
        const Option option = optionOf(edge, move.variant).value();
        const Variant& variant = *option.variant;
        const Residents& before = m_states[move.state].placed.residents;
        auto addresses = allocate::place(problemOf(edge, variant, before), move.end);
        if (!addresses) {
            ++move.variant;
            offer(move);
            return;
        }
        Residents after;
        for (const StorageId storage : m_cutGraph.liveAt(edge.run->nodes.end)) {
            const int buffer = edge.run->indexOfBuffer(storage);
            if (const std::optional<Bytes> address = buffer >= 0 ? (*addresses)[buffer] : addressIn(before, storage)) {
                after.emplace_back(storage, *address);
            }
        }
        arrive({edge.to,
                move.state,
                m_states[move.state].cost + option.cost,
                {edge.run, edge.spills, edge.liveThroughBytes, &variant, std::move(*addresses), std::move(after)}});
    }

    static std::optional<Bytes> addressIn(const Residents& residents, StorageId storage)
    {
        const auto found = std::lower_bound(residents.begin(), residents.end(), std::pair(storage, Bytes{0}));
        return found != residents.end() && found->first == storage ? std::optional(found->second) : std::nullopt;
    }

    [[nodiscard]] allocate::PlacementProblem problemOf(const CutGraph::Edge& edge, const Variant& variant,
                                                       const Residents& residents) const
    {
        const Run& run = *edge.run;
        const StripedRun::Detail& detail = variant.striped->detail();
        allocate::PlacementProblem problem = {.gaps = detail.gaps, .capacity = m_limit};
        const std::size_t items = run.buffers.size() + variant.nodes.size();
        problem.sizes.reserve(items);
        problem.sizes = detail.sizes;
        problem.temporaries.reserve(items);
        problem.addresses.resize(items);
        for (const auto& [id, address] : residents) {
            if (const int buffer = run.indexOfBuffer(id); buffer >= 0) {
                problem.addresses[buffer] = address;
            } else if (const Storage& storage = m_workload.storages[id]; run.isLiveOut(storage)) {
                problem.obstacles.push_back({address, address + storage.bytes});
            }
        }
        for (int buffer = 0; buffer < std::ssize(run.buffers); ++buffer) {
            if (!problem.addresses[buffer] && !(*edge.spills)[buffer]) {
                addNewBuffer(problem, run, buffer);
            }
        }
        sortByLastUse(problem.liveOuts, [&](int buffer) { return run.buffers[buffer]; });
        for (int index = 0; index < run.nodes.size(); ++index) {
            const NodeChoice& choice = variant.nodes[index];
            const int item = static_cast<int>(problem.sizes.size());
            problem.sizes.push_back(m_encodings.bufferBytes(run.nodes.begin + index, choice));
            if (choice.weightBuffers > 0) {
                problem.gaps.grow(item, problem.sizes.back());
                problem.temporaries.push_back(item);
            }
        }
        return problem;
    }

    void addNewBuffer(allocate::PlacementProblem& problem, const Run& run, int buffer) const
    {
        const Storage& storage = m_workload.storages[run.buffers[buffer]];
        if (storage.addressStep > alignment) {
            problem.alignments.emplace_back(buffer, storage.addressStep);
        }
        if (!run.isLiveOut(storage)) {
            problem.temporaries.push_back(buffer);
        } else if (const std::optional<Bytes> assigned = m_preallocation.addresses[run.buffers[buffer]]) {
            problem.preassigned.emplace_back(buffer, *assigned);
        } else {
            problem.liveOuts.push_back(buffer);
            for (const StorageId other : m_preallocation.storages) {
                // One that is born as this one dies may be able to overlay it.
                const Storage& later = m_workload.storages[other];
                if (run.nodes.end <= later.liveRange.begin && later.liveRange.begin + 1 < storage.liveRange.end) {
                    const Bytes address = *m_preallocation.addresses[other];
                    problem.itemObstacles.emplace_back(buffer, ByteRange{address, address + later.bytes});
                }
            }
        }
    }

    PlacedPath pathTo(int finish)
    {
        PlacedPath path = {.cost = m_states[finish].cost};
        int index = finish;
        for (; m_states[index].previous >= 0; index = m_states[index].previous) {
            const PlacedRun& placed = path.runs.emplace_back(std::move(m_states[index].placed));
            path.liveBytes = std::max(path.liveBytes, placed.variant->liveBytes + placed.liveThroughBytes);
        }
        path.atStart = std::move(m_states[index].placed.residents);
        std::reverse(path.runs.begin(), path.runs.end());
        Bytes before = 0;
        for (const PlacedRun& placed : path.runs) {
            const Run& run = *placed.run;
            const std::vector<Bytes>& sizes = placed.variant->striped->detail().sizes;
            Bytes weights = 0;
            for (int index = 0; index < run.nodes.size(); ++index) {
                weights += m_encodings.bufferBytes(run.nodes.begin + index, placed.variant->nodes[index]);
            }
            Bytes all = placed.liveThroughBytes + weights;
            for (std::size_t buffer = 0; buffer < sizes.size(); ++buffer) {
                all += placed.addresses[buffer] ? sizes[buffer] : 0;
            }
            path.bytesWithPrefetch = std::max(path.bytesWithPrefetch, std::exchange(before, all) + weights);
        }
        return path;
    }

    const Workload& m_workload;
    const CutGraph& m_cutGraph;
    const Encodings& m_encodings;
    const Preallocation& m_preallocation;
    Bytes m_limit;
    const std::vector<Cycles>& m_bounds;
    std::vector<std::vector<int>> m_statesAt;
    std::vector<State> m_states;
    std::vector<Ranking> m_rankings; ///< For each edge.
    std::priority_queue<Move> m_moves;
    std::optional<int> m_finish;
};

} // namespace

std::optional<PlacedPath> findPath(const PathQuery& query, const Task& task)
{
    return PathSearch(query).run(query.costToBeat, task);
}

} // namespace weir::schedule
