// Cuts are found from the first to the last: each run leads from each cut at its start, under each choice of spills, to
// the cut with those spills at its end. The runs are then costed in parallel. Edges lead only forwards, so each bound
// is a shortest path, found in one pass from the last cut to the first.

#include "schedule/search/cut_graph.h"

#include "base/parallel.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <atomic>

namespace weir::schedule {
namespace {

constexpr Cycles impossible = std::numeric_limits<Cycles>::infinity();

bool isListed(const std::vector<StorageId>& sorted, StorageId storage)
{
    return std::binary_search(sorted.begin(), sorted.end(), storage);
}

/// The position of an equal item in the list, to which it is added if there is none.
template <typename T>
int intern(std::vector<T>& list, const T& item)
{
    const auto index = std::find(list.begin(), list.end(), item) - list.begin();
    if (index == std::ssize(list)) {
        list.push_back(item);
    }
    return static_cast<int>(index);
}

std::vector<CutGraph::LowerBound> lowerBoundsOf(const std::vector<Variant>& variants)
{
    std::vector<CutGraph::LowerBound> lowerBounds;
    for (const Variant& variant : variants) {
        CutGraph::LowerBound added = {.liveBytes = variant.liveBytes};
        for (const NodeChoice& node : variant.nodes) {
            added.cycles += node.idealCycles;
        }
        const auto beats = [](const CutGraph::LowerBound& one, const CutGraph::LowerBound& other) {
            return one.cycles <= other.cycles && one.liveBytes <= other.liveBytes;
        };
        if (std::ranges::none_of(lowerBounds, [&](const CutGraph::LowerBound& other) { return beats(other, added); })) {
            std::erase_if(lowerBounds, [&](const CutGraph::LowerBound& other) { return beats(added, other); });
            lowerBounds.insert(std::ranges::upper_bound(lowerBounds, added.cycles, {}, &CutGraph::LowerBound::cycles),
                               added);
        }
    }
    return lowerBounds;
}

} // namespace

CutGraph::CutGraph(const Workload& workload, const NodeCosts& costs, const Task& task)
    : m_workload(workload), m_liveAtCut(liveAtCuts(workload))
{
    for (Run& run : proposeRuns(workload, m_liveAtCut)) {
        m_runs.push_back({.run = std::move(run)});
    }
    std::vector<std::vector<Cut>> cutsAt(m_liveAtCut.size());
    const std::vector<Link> links = linkCuts(cutsAt);

    std::atomic<int> done = 0;
    parallelFor(static_cast<int>(m_runs.size()), [&](int index) {
        task.report("Costing cascades", done++ / static_cast<double>(m_runs.size()));
        RunEntry& entry = m_runs[index];
        entry.variants = proposeVariants(workload, costs, entry.run, entry.spills, task);
        std::ranges::transform(entry.variants, std::back_inserter(entry.lowerBounds), lowerBoundsOf);
    });

    std::vector<int> firstAt;
    for (std::vector<Cut>& cuts : cutsAt) {
        firstAt.push_back(static_cast<int>(m_cuts.size()));
        std::move(cuts.begin(), cuts.end(), std::back_inserter(m_cuts));
    }
    for (const Link& link : links) {
        const RunEntry& entry = m_runs[link.run];
        if (!entry.variants[link.spills].empty()) {
            m_cuts[firstAt[entry.run.nodes.begin] + link.from].edges.push_back(
                {firstAt[link.toPosition] + link.toIndex, &entry.run, &entry.spills[link.spills],
                 &entry.variants[link.spills], &entry.lowerBounds[link.spills], link.liveThroughBytes, m_edgeCount++});
        }
    }
}

std::vector<Spills> CutGraph::spillChoices(const Run& run, const Cut& from) const
{
    Spills settled(run.buffers.size());
    std::vector<std::size_t> open;
    for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
        const Storage& storage = m_workload.storages[run.buffers[buffer]];
        settled[buffer] = m_workload.alwaysSpills(storage) || isListed(from.spilled, run.buffers[buffer]);
        if (m_workload.hasCache() && !settled[buffer] && !run.isLiveIn(storage) &&
            (run.isLiveOut(storage) || run.nodes.size() == 1)) {
            open.push_back(buffer);
        }
    }
    // What is needed last is spilled first.
    std::stable_sort(open.begin(), open.end(), [&](std::size_t a, std::size_t b) {
        return m_workload.storages[run.buffers[a]].liveRange.end > m_workload.storages[run.buffers[b]].liveRange.end;
    });
    std::vector<Spills> choices = {settled};
    for (const std::size_t buffer : open) {
        settled[buffer] = true;
        if (buffer == open.front() || buffer == open.back()) {
            choices.push_back(settled);
        }
    }
    return choices;
}

std::vector<CutGraph::Link> CutGraph::linkCuts(std::vector<std::vector<Cut>>& cutsAt)
{

    std::erase_if(cutsAt[0].emplace_back(Cut{.spilled = m_liveAtCut[0]}).spilled,
                  [&](StorageId id) { return !m_workload.hasCache() && !m_workload.storages[id].isSeparate; });
    std::vector<Link> links;
    for (int index = 0; index < std::ssize(m_runs); ++index) {
        const Run& run = m_runs[index].run;
        std::vector<Cut>& targets = cutsAt[run.nodes.end];
        for (int from = 0; from < std::ssize(cutsAt[run.nodes.begin]); ++from) {
            const Cut& source = cutsAt[run.nodes.begin][from];
            for (const Spills& spills : spillChoices(run, source)) {
                std::vector<StorageId> spilled;
                Bytes liveThroughBytes = 0;
                std::array<bool, 2> homesChosen{};
                for (const StorageId storage : m_liveAtCut[run.nodes.end]) {
                    const int buffer = run.indexOfBuffer(storage);
                    const bool isSpilled = buffer >= 0 ? spills[buffer] : isListed(source.spilled, storage);
                    homesChosen[isSpilled ? 1 : 0] |= !m_workload.storages[storage].staysInArena;
                    if (isSpilled) {
                        spilled.push_back(storage);
                    } else if (buffer < 0) {
                        liveThroughBytes += m_workload.storages[storage].bytes;
                    }
                }
                const auto target = std::find_if(targets.begin(), targets.end(),
                                                 [&](const Cut& cut) { return cut.spilled == spilled; });
                const int toIndex = static_cast<int>(target - targets.begin());
                if (target == targets.end()) {
                    // Keeping everything and spilling everything are always among the cuts.
                    if (homesChosen[0] && homesChosen[1] && targets.size() >= tuning::mostMixedCuts) {
                        continue;
                    }
                    targets.push_back({run.nodes.end, std::move(spilled)});
                }
                links.push_back(
                    {from, index, intern(m_runs[index].spills, spills), run.nodes.end, toIndex, liveThroughBytes});
            }
        }
    }
    return links;
}

std::vector<Cycles> CutGraph::costBounds(Bytes limit) const
{
    std::vector<Cycles> bounds(m_cuts.size(), impossible);
    for (std::size_t index = m_cuts.size(); index-- > 0;) {
        if (m_cuts[index].position == m_workload.nodeCount()) {
            bounds[index] = 0;
        }
        for (const Edge& edge : m_cuts[index].edges) {
            for (const Variant& variant : *edge.variants) {
                if (variant.cost + bounds[edge.to] >= bounds[index]) {
                    break;
                }
                if (const Bytes room = limit - edge.liveThroughBytes; variant.liveBytes <= room) {
                    bounds[index] = std::min(bounds[index], variant.costWithin(room) + bounds[edge.to]);
                }
            }
        }
    }
    return bounds;
}

Cycles CutGraph::idealCycles(Bytes limit) const
{
    std::vector<Cycles> least(m_cuts.size(), impossible);
    for (std::size_t index = m_cuts.size(); index-- > 0;) {
        if (m_cuts[index].position == m_workload.nodeCount()) {
            least[index] = 0;
        }
        for (const Edge& edge : m_cuts[index].edges) {
            for (const LowerBound& bound : *edge.lowerBounds) {
                if (bound.liveBytes + edge.liveThroughBytes <= limit) {
                    least[index] = std::min(least[index], bound.cycles + least[edge.to]);
                    break;
                }
            }
        }
    }
    return least.front();
}

Bytes CutGraph::bytesAtStart() const
{
    Bytes bytes = 0;
    for (const StorageId storage : m_liveAtCut.front()) {
        bytes += isListed(m_cuts.front().spilled, storage) ? 0 : m_workload.storages[storage].bytes;
    }
    return bytes;
}

Bytes CutGraph::leastLiveBytes() const
{
    std::vector<Bytes> least(m_cuts.size(), std::numeric_limits<Bytes>::max());
    for (std::size_t index = m_cuts.size(); index-- > 0;) {
        if (m_cuts[index].position == m_workload.nodeCount()) {
            least[index] = 0;
        }
        for (const Edge& edge : m_cuts[index].edges) {
            for (const Variant& variant : *edge.variants) {
                least[index] =
                    std::min(least[index], std::max(variant.liveBytes + edge.liveThroughBytes, least[edge.to]));
            }
        }
    }
    return std::max(least.front(), bytesAtStart());
}

Bytes CutGraph::liveBytesWhenFastest() const
{
    const std::vector<Cycles> bounds = costBounds(std::numeric_limits<Bytes>::max());
    const auto costVia = [&](const Edge& edge) { return edge.variants->front().cost + bounds[edge.to]; };
    Bytes peak = bytesAtStart();
    for (const Cut* cut = &m_cuts.front(); !cut->edges.empty();) {
        const Edge& edge = *std::min_element(cut->edges.begin(), cut->edges.end(),
                                             [&](const Edge& a, const Edge& b) { return costVia(a) < costVia(b); });
        peak = std::max(peak, edge.variants->front().liveBytes + edge.liveThroughBytes);
        cut = &m_cuts[edge.to];
    }
    return peak;
}

} // namespace weir::schedule
