#include "schedule/solver.h"

#include "base/invariant.h"
#include "schedule/assembly.h"
#include "schedule/layouts.h"

namespace weir::schedule {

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

Solver::Solver(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings, weights::Cache& weightCache,
               const Task& task)
    : m_task(task)
{
    const Space& dense = *m_spaces.emplace_back(
        std::make_unique<const Space>(prepareWorkload(std::move(graph), settings), nullptr, weightCache, task));
    for (Workload& other : fasterLayouts(*dense.workload, dense.costs)) {
        m_spaces.push_back(std::make_unique<const Space>(std::move(other), &dense.costs, weightCache, task));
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

Cycles Solver::leastCycles(Bytes limit) const
{
    // The closed forms behind the ideal can exceed the timing model by a few per cent.
    constexpr double margin = 0.9;
    Cycles least = std::numeric_limits<Cycles>::infinity();
    for (const auto& space : m_spaces) {
        least = std::min(least, space->lattice.idealCycles(limit));
    }
    return margin * least;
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
