#include "schedule/solver.h"

#include "base/invariant.h"
#include "base/parallel.h"
#include "schedule/assembly.h"

#include <numeric>

namespace weir::schedule {
namespace {

/// The share of the time that other layouts must save.
constexpr double worthAnotherSearch = 0.015;

/// What each node takes if it runs whole.
std::vector<Cycles> wholeCycles(const Workload& workload, const NodeCosts& costs)
{
    std::vector<Cycles> cycles(workload.nodes.size());
    parallelFor(workload.nodeCount(), [&](int node) {
        cycles[node] = workload.nodes[node].kind == NodeKind::Kernel ? costs.whenWhole(node, true).score : 0;
    });
    return cycles;
}

Cycles sumOf(const std::vector<Cycles>& cycles)
{
    return std::accumulate(cycles.begin(), cycles.end(), Cycles{0});
}

/// With bricks for the storages that are NHWC to save padding, and whose kernels would run faster with them. Nothing,
/// unless that makes the whole network clearly faster.
std::optional<Workload> fasterInBricks(const Workload& dense, const NodeCosts& costs)
{
    std::vector<StorageId> candidates;
    for (const StorageId storage : dense.storages.ids()) {
        if (dense.storages[storage].couldUseBricks) {
            candidates.push_back(storage);
        }
    }
    if (candidates.empty()) {
        return std::nullopt;
    }
    const Workload padded = withBricks(dense, candidates);
    const std::vector<Cycles> before = wholeCycles(dense, costs);
    const std::vector<Cycles> after = wholeCycles(padded, NodeCosts(padded, costs));
    IdVector<StorageId, Cycles> gains(dense.storages.size());
    for (int position = 0; position < dense.nodeCount(); ++position) {
        std::vector<StorageId> changed = dense.nodes[position].touched;
        std::erase_if(changed, [&](StorageId storage) { return !dense.storages[storage].couldUseBricks; });
        for (const StorageId storage : changed) {
            gains[storage] += (before[position] - after[position]) / static_cast<double>(changed.size());
        }
    }
    std::erase_if(candidates, [&](StorageId storage) { return gains[storage] <= 0; });
    Cycles gain = 0;
    for (const StorageId storage : candidates) {
        gain += gains[storage];
    }
    return gain > worthAnotherSearch * sumOf(before) ? std::optional(withBricks(dense, candidates)) : std::nullopt;
}

/// With sequences left as rows, if that is clearly faster: they cannot be striped then, but they can use bricks.
std::optional<Workload> fasterUnturned(const Workload& turned, const NodeCosts& costs)
{
    if (std::none_of(turned.nodes.begin(), turned.nodes.end(), [](const Node& node) { return node.isTurned; })) {
        return std::nullopt;
    }
    Workload rows = withoutTurns(turned);
    const bool isFaster =
        sumOf(wholeCycles(rows, NodeCosts(rows, costs))) < (1 - worthAnotherSearch) * sumOf(wholeCycles(turned, costs));
    return isFaster && rows.pinFailures.size() == turned.pinFailures.size() ? std::optional(std::move(rows))
                                                                            : std::nullopt;
}

} // namespace

struct Solver::Space {
    Space(Workload prepared, const NodeCosts* otherCosts, weights::Cache& weightCache, const Task& task)
        : workload(std::make_shared<const Workload>(std::move(prepared))),
          costs(otherCosts != nullptr ? NodeCosts(*workload, *otherCosts) : NodeCosts(*workload)),
          lattice(*workload, costs, task), encodings(*workload, weightCache, task), anchors(proposeAnchors(*workload))
    {
    }

    std::shared_ptr<const Workload> workload;
    NodeCosts costs;
    Lattice lattice;
    Encodings encodings;
    std::vector<Anchors> anchors;
};

Solver::Solver(std::shared_ptr<const lower::Graph> graph, const Settings& settings, weights::Cache& weightCache,
               const Task& task)
    : m_task(task)
{
    const Space& dense = *m_spaces.emplace_back(
        std::make_unique<const Space>(prepareWorkload(std::move(graph), settings), nullptr, weightCache, task));
    for (const auto alternative : {fasterInBricks, fasterUnturned}) {
        if (std::optional<Workload> other = alternative(*dense.workload, dense.costs)) {
            m_spaces.push_back(std::make_unique<const Space>(std::move(*other), &dense.costs, weightCache, task));
        }
    }
}

Solver::~Solver() = default;

std::optional<std::pair<const Solver::Space*, Route>> Solver::route(Bytes limit, bool anyWillDo) const
{
    // The estimates cannot tell closer routes apart.
    constexpr double clearGain = 0.995;
    std::optional<std::pair<const Space*, Route>> best;
    for (std::size_t index = m_spaces.size(); index-- > 0;) {
        const Space* space = m_spaces[index].get();
        const auto& [workload, costs, lattice, encodings, anchorSets] = *space;
        const std::vector<Cycles> bounds = lattice.costBounds(limit);
        for (const Anchors& anchors : anchorSets) {
            const Cycles costToBeat = best ? best->second.cost * clearGain : std::numeric_limits<Cycles>::infinity();
            if (anchors.end > limit || bounds.front() >= costToBeat || (best && anyWillDo)) {
                continue;
            }
            if (auto found = findRoute({*workload, lattice, encodings, anchors, limit, bounds, costToBeat}, m_task)) {
                best.emplace(space, std::move(*found));
            }
        }
    }
    return best;
}

std::optional<Solver::Solution> Solver::solve(Bytes limit) const
{
    const auto found = route(limit, false);
    if (!found) {
        return std::nullopt;
    }
    const auto& [space, route] = *found;
    return Solution{assemble(space->workload, space->costs, space->encodings, route, limit),
                    {route.smoothBytes, route.liveBytes}};
}

Bytes Solver::leastLimit() const
{
    constexpr Bytes precision = 400;
    const Bytes bound = leastLiveBytes();
    Bytes fails = bound - alignment;
    Bytes fits = bound;
    for (Bytes step = roundUp(bound / 64 + 1, alignment); !route(fits, true); step *= 2) {
        ensure(step < Bytes{1} << 48, "no schedule exists at any limit");
        fails = fits;
        fits += step;
    }
    while (fits - fails > std::max(alignment, fits / precision)) {
        const Bytes middle = roundUp((fails + fits) / 2, alignment);
        (route(middle, true) ? fits : fails) = middle;
    }
    return fits;
}

Bytes Solver::leastLiveBytes() const
{
    return roundUp(m_spaces.front()->lattice.leastLiveBytes(), alignment);
}

Bytes Solver::liveBytesWhenFastest() const
{
    return roundUp(m_spaces.back()->lattice.liveBytesWhenFastest(), alignment);
}

Bytes Solver::bufferableBytes() const
{
    const Space& space = *m_spaces.front();
    Bytes bytes = 0;
    for (int node = 0; node < space.workload->nodeCount(); ++node) {
        bytes += space.workload->nodes[node].weightRule == WeightRule::Direct ? 0 : space.costs.weightBytes(node);
    }
    return bytes;
}

} // namespace weir::schedule
