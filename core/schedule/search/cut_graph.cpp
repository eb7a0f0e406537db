// Cuts are made from the last node to the first. At each position, every run that begins there is joined to every cut
// at its end, with each choice of homes for the tensors that it is the last to use. These candidates are only sketched.
// They fall into groups by what is spilled as they begin, and a few groups, spread from the fewest bytes in SRAM to the
// most, become cuts. So the cuts do not multiply with the live tensors.

#include "schedule/search/cut_graph.h"

#include "schedule/tuning.h"

#include <algorithm>
#include <bit>

namespace weir::schedule {
namespace {

/// What the search has put in DRAM, of all that is live at a cut.
struct SpillSet {
    std::uint64_t hash = 0;
    Bytes bytes = 0;

    void toggle(StorageId storage, Bytes change)
    {
        constexpr std::uint64_t oddMultiplier = 0x9e3779b97f4a7c15;
        const std::uint64_t scrambled = (static_cast<std::uint64_t>(indexOf(storage)) + 1) * oddMultiplier;
        hash ^= std::rotl(scrambled, 32) * scrambled;
        bytes += change;
    }

    friend bool operator==(const SpillSet&, const SpillSet&) = default;
};

class CutGraphBuilder {
public:
    CutGraphBuilder(const RunTable& runs, Bytes limit, StripeSavings savings)
        : m_runs(runs), m_workload(runs.workload()), m_limit(limit), m_savings(savings),
          m_mostCuts(std::clamp(tuning::cutsInGraph / (m_workload.nodeCount() + 1), tuning::fewestCutsAtPosition,
                                tuning::mostCutsAtPosition)),
          m_cutsAt(m_workload.nodes.size() + 1)
    {
    }

    CutGraph build(const Task& task)
    {
        m_graph.cuts.push_back({m_workload.nodeCount()});
        m_spilled.emplace_back();
        m_cutsAt.back() = {0, 1};
        for (int position = m_workload.nodeCount() - 1; position >= 0; --position) {
            task.checkpoint();
            addCutsAt(position);
        }
        if (!m_cutsAt.front().empty() && (m_workload.hasCache() || m_runs.bytesAt(0) <= m_limit)) {
            m_graph.start = m_cutsAt.front().begin;
        }
        m_runs.work().cuts += std::ssize(m_graph.cuts);
        return std::move(m_graph);
    }

private:
    struct Candidate {
        CutGraph::Edge edge;
        Cycles costToEnd = 0;
        int group = 0;
    };

    struct Group {
        SpillSet spilled;
        Cycles costToEnd = 0; ///< Of its best candidate, with a guess at what writing the spilled tensors has cost.
        bool isKept = true;
    };

    struct Spilled {
        SpillSet set;
        std::vector<StorageId> storages; ///< Sorted.
    };

    /// A run with the homes of some of its ends settled.
    struct Homes {
        SpillMask mask = 0;
        EndBytes ends;
        SpillSet atStart;
    };

    void addCutsAt(int position)
    {
        m_candidates.clear();
        m_groups.clear();
        const Range runs = m_runs.runsFrom(position);
        for (int run = runs.begin; run < runs.end; ++run) {
            const Range nodes = m_runs.run(run).nodes;
            if (position >= m_savings.endOfCascades && nodes.size() > 1 && m_workload.hasNoWindow(nodes)) {
                continue;
            }
            const Range targets = m_cutsAt[nodes.end];
            for (int to = targets.begin; to < targets.end; ++to) {
                addCandidates(run, to);
            }
        }
        thinGroups();
        std::erase_if(m_candidates, [&](const Candidate& candidate) { return !m_groups[candidate.group].isKept; });
        std::ranges::sort(m_candidates, {}, [](const Candidate& one) {
            return std::tuple(one.group, one.costToEnd, one.edge.run, one.edge.to, one.edge.spills);
        });
        m_cutsAt[position].begin = static_cast<int>(m_graph.cuts.size());
        for (auto first = m_candidates.begin(); first != m_candidates.end();) {
            const auto last = std::find_if(first, m_candidates.end(),
                                           [&](const Candidate& other) { return other.group != first->group; });
            addCut(position, {first, last});
            first = last;
        }
        m_cutsAt[position].end = static_cast<int>(m_graph.cuts.size());
    }

    void settle(Homes& homes, const Run& run, const RunSketch::End& end, bool isSpilled) const
    {
        if (!isSpilled) {
            end.keepInSram(homes.ends);
            return;
        }
        homes.mask |= SpillMask{1} << end.buffer;
        homes.ends.spilled += end.bytesTouched;
        if (end.isLiveIn != end.isLiveOut) {
            homes.atStart.toggle(run.buffers[end.buffer], end.isLiveIn ? end.bytes : -end.bytes);
        }
    }

    [[nodiscard]] bool mustSpill(StorageId storage, Bytes bytes) const
    {
        const double shareOfCache = static_cast<double>(bytes) / static_cast<double>(std::max<Bytes>(m_limit, 1));
        return bytes > m_limit || m_workload.storages[storage].liveRange.begin < 0 ||
               m_runs.spillShare(storage) < m_savings.spillShareWorthCache * shareOfCache;
    }

    void addCandidates(int index, int to)
    {
        const Run& run = m_runs.run(index);
        const Spilled& atEnd = m_spilled[to];
        Homes homes = {.atStart = atEnd.set};
        m_open.clear();
        for (const RunSketch::End& end : m_runs.sketch(index).ends()) {
            const StorageId storage = run.buffers[end.buffer];
            if (end.isLiveOut || !m_workload.hasCache()) {
                settle(homes, run, end, std::ranges::binary_search(atEnd.storages, storage));
            } else if (mustSpill(storage, end.bytes)) {
                settle(homes, run, end, true);
            } else if (m_runs.peakDuring(storage) * tuning::roomyFactor <= m_limit) {
                settle(homes, run, end, false);
            } else {
                m_open.push_back(&end);
            }
        }
        const CutGraph::Edge edge = {.run = index,
                                     .to = to,
                                     .liveThroughBytes =
                                         m_runs.bytesAt(run.nodes.end) - atEnd.set.bytes - homes.ends.out};
        // What has waited longest is spilled first: none, the first, all but the last, or all.
        for (std::size_t spilled = 0; spilled <= m_open.size(); ++spilled) {
            if (spilled <= 1 || spilled + 1 >= m_open.size()) {
                Homes chosen = homes;
                for (std::size_t open = 0; open < m_open.size(); ++open) {
                    settle(chosen, run, *m_open[open], open < spilled);
                }
                addCandidate(edge, chosen);
            }
        }
        if (m_open.size() == 2) {
            settle(homes, run, *m_open[0], false);
            settle(homes, run, *m_open[1], true);
            addCandidate(edge, homes);
        }
    }

    void addCandidate(CutGraph::Edge edge, const Homes& homes)
    {
        const RunSketch& sketch = m_runs.sketch(edge.run);
        const Bytes room = m_limit - edge.liveThroughBytes;
        if (sketch.leastBytes(homes.ends) > room) {
            return;
        }
        edge.spills = homes.mask;
        edge.leastRounds = sketch.leastRounds(homes.ends, room);
        edge.cheapest.cost = sketch.cost(homes.ends, room);
        const Cycles costToEnd = edge.cheapest.cost + m_graph.cuts[edge.to].costToEnd;
        const Cycles withWrites = costToEnd + m_runs.costs().fetchCycles(static_cast<double>(homes.atStart.bytes));
        auto group = std::ranges::find(m_groups, homes.atStart, &Group::spilled);
        if (group == m_groups.end()) {
            group = m_groups.insert(group, {homes.atStart, withWrites});
        }
        group->costToEnd = std::min(group->costToEnd, withWrites);
        m_candidates.push_back({edge, costToEnd, static_cast<int>(group - m_groups.begin())});
    }

    /// The one that spills most always has a way on, so it stays.
    void thinGroups()
    {
        if (std::ssize(m_groups) <= m_mostCuts) {
            return;
        }
        const auto [fewest, most] =
            std::ranges::minmax(m_groups, {}, [](const Group& one) { return one.spilled.bytes; });
        const Bytes span = std::max<Bytes>(most.spilled.bytes - fewest.spilled.bytes, 1);
        std::array<Group*, tuning::mostCutsAtPosition> best{};
        for (Group& group : m_groups) {
            // Each end of the span has a band to itself.
            const Bytes above = group.spilled.bytes - fewest.spilled.bytes;
            Group*& inBand = best.at(above == 0 ? 0 : 1 + above * (m_mostCuts - 2) / span);
            inBand = inBand == nullptr || group.costToEnd < inBand->costToEnd ? &group : inBand;
        }
        for (Group& group : m_groups) {
            group.isKept = std::ranges::find(best, &group) != best.end();
        }
    }

    void addCut(int position, std::span<const Candidate> candidates)
    {
        const int firstEdge = static_cast<int>(m_graph.edges.size());
        for (const Candidate& candidate : candidates) {
            if (!m_workload.hasCache() || m_runs.run(candidate.edge.run).nodes.size() == 1 ||
                std::ssize(m_graph.edges) - firstEdge < tuning::mostEdgesFromCut) {
                m_graph.edges.push_back(candidate.edge);
            }
        }
        const Candidate& first = candidates.front();
        m_graph.cuts.push_back(
            {position, first.costToEnd, {firstEdge, static_cast<int>(m_graph.edges.size())}, firstEdge});
        m_spilled.push_back({m_groups[first.group].spilled, spilledBefore(first.edge)});
    }

    [[nodiscard]] std::vector<StorageId> spilledBefore(const CutGraph::Edge& edge) const
    {
        const Run& run = m_runs.run(edge.run);
        std::vector<StorageId> spilled = m_spilled[edge.to].storages;
        std::erase_if(spilled, [&](StorageId storage) { return !run.isLiveIn(m_workload.storages[storage]); });
        for (const RunSketch::End& end : m_runs.sketch(edge.run).ends()) {
            if (edge.spills != 0 && end.isLiveIn && !end.isLiveOut && (edge.spills >> end.buffer & 1) != 0) {
                spilled.insert(std::ranges::upper_bound(spilled, run.buffers[end.buffer]), run.buffers[end.buffer]);
            }
        }
        return spilled;
    }

    const RunTable& m_runs;
    const Workload& m_workload;
    Bytes m_limit;
    StripeSavings m_savings;
    int m_mostCuts; ///< At one position.
    CutGraph m_graph;
    std::vector<Range> m_cutsAt;    ///< For each position.
    std::vector<Spilled> m_spilled; ///< For each cut.
    std::vector<Candidate> m_candidates;
    std::vector<Group> m_groups;
    std::vector<const RunSketch::End*> m_open; ///< The ends of one run whose homes are yet to be chosen.
};

} // namespace

std::vector<const CutGraph::Edge*> CutGraph::cheapestPath() const
{
    std::vector<const Edge*> path;
    for (int cut = start.value_or(0); !cuts[cut].edges.empty(); cut = path.back()->to) {
        path.push_back(&edges[cuts[cut].cheapestEdge]);
    }
    return path;
}

CutGraph sketchCutGraph(const RunTable& runs, Bytes limit, StripeSavings savings, const Task& task)
{
    return CutGraphBuilder(runs, limit, savings).build(task);
}

} // namespace weir::schedule
