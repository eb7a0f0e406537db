// A limit is solved by a path search under each layout and each preallocation, of which any that cannot clearly beat
// the best so far is skipped. The least limit is found by stepping up from the least live bytes, in doubling steps,
// until a path fits, and then by bisection.

#include "schedule/search/solver.h"

#include "base/invariant.h"
#include "schedule/prepare/prepare.h"
#include "schedule/search/assembly.h"
#include "schedule/search/faster_layouts.h"
#include "schedule/tuning.h"

namespace weir::schedule {

struct Solver::SearchSpace {
    SearchSpace(Workload prepared, const NodeCosts* otherCosts, weights::Cache& weightCache, const Task& task)
        : workload(std::make_shared<const Workload>(std::move(prepared))),
          costs(otherCosts != nullptr ? NodeCosts(*workload, *otherCosts) : NodeCosts(*workload)),
          cutGraph(*workload, costs, task), encodings(*workload, weightCache, task),
          preallocation(proposePreallocations(*workload))
    {
    }

    std::shared_ptr<const Workload> workload;
    NodeCosts costs;
    CutGraph cutGraph;
    Encodings encodings;
    std::vector<Preallocation> preallocation;
};

Solver::Solver(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings, weights::Cache& weightCache,
               const Task& task)
    : m_task(task)
{
    const SearchSpace& dense = *m_spaces.emplace_back(
        std::make_unique<const SearchSpace>(prepareWorkload(std::move(graph), settings), nullptr, weightCache, task));
    for (Workload& other : fasterLayouts(*dense.workload, dense.costs)) {
        m_spaces.push_back(std::make_unique<const SearchSpace>(std::move(other), &dense.costs, weightCache, task));
    }
}

Solver::~Solver() = default;

std::optional<std::pair<const Solver::SearchSpace*, PlacedPath>> Solver::bestPath(Bytes limit, bool anyWillDo) const
{
    std::optional<std::pair<const SearchSpace*, PlacedPath>> best;
    for (std::size_t index = m_spaces.size(); index-- > 0;) {
        const SearchSpace* space = m_spaces[index].get();
        const auto& [workload, costs, cutGraph, encodings, preallocations] = *space;
        const std::vector<Cycles> bounds = cutGraph.costBounds(limit);
        for (const Preallocation& preallocation : preallocations) {
            const Cycles costToBeat =
                best ? best->second.cost * tuning::costToReplacePath : std::numeric_limits<Cycles>::infinity();
            if (preallocation.end > limit || bounds.front() >= costToBeat || (best && anyWillDo)) {
                continue;
            }
            if (auto found =
                    findPath({*workload, cutGraph, encodings, preallocation, limit, bounds, costToBeat}, m_task)) {
                best.emplace(space, std::move(*found));
            }
        }
    }
    return best;
}

std::optional<Solver::Solution> Solver::solve(Bytes limit) const
{
    const auto found = bestPath(limit, false);
    if (!found) {
        return std::nullopt;
    }
    const auto& [space, path] = *found;
    return Solution{assemble(space->workload, space->costs, space->encodings, path, limit),
                    {path.bytesWithPrefetch, path.liveBytes}};
}

Cycles Solver::leastCycles(Bytes limit) const
{
    Cycles least = std::numeric_limits<Cycles>::infinity();
    for (const auto& space : m_spaces) {
        least = std::min(least, space->cutGraph.idealCycles(limit));
    }
    return tuning::timeBoundMargin * least;
}

Bytes Solver::leastLimit() const
{
    const Bytes bound = leastLiveBytes();
    Bytes fails = bound - alignment;
    Bytes fits = bound;
    for (Bytes step = roundUp(bound / tuning::firstStepDivisor + 1, alignment); !bestPath(fits, true); step *= 2) {
        ensure(step < Bytes{1} << 48, "no schedule exists at any limit");
        fails = fits;
        fits += step;
    }
    while (fits - fails > std::max(alignment, fits / tuning::leastLimitPrecision)) {
        const Bytes middle = roundUp((fails + fits) / 2, alignment);
        (bestPath(middle, true) ? fits : fails) = middle;
    }
    return fits;
}

Bytes Solver::leastLiveBytes() const
{
    return roundUp(m_spaces.front()->cutGraph.leastLiveBytes(), alignment);
}

Bytes Solver::liveBytesWhenFastest() const
{
    return roundUp(m_spaces.back()->cutGraph.liveBytesWhenFastest(), alignment);
}

Bytes Solver::bufferableBytes() const
{
    const SearchSpace& space = *m_spaces.front();
    Bytes bytes = 0;
    for (int node = 0; node < space.workload->nodeCount(); ++node) {
        bytes += space.workload->nodes[node].weightRule == WeightRule::Direct ? 0 : space.costs.weightBytes(node);
    }
    return bytes;
}

} // namespace weir::schedule
