// A limit is solved by a path search under each lowering, layout and preallocation, of which any that cannot clearly
// beat the best so far is skipped. The least limit is found by stepping up from the least live bytes, in doubling
// steps, until a path fits, and then by bisection. Where that would take too many stripes, a few larger ones are tried.
// With a cache, a path of too many stripes is sought again with more in DRAM.

#include "schedule/search/solver.h"

#include "base/invariant.h"
#include "base/parallel.h"
#include "schedule/prepare/prepare.h"
#include "schedule/prepare/staging.h"
#include "schedule/search/assembly.h"
#include "schedule/search/cheapest_path.h"
#include "schedule/search/faster_layouts.h"
#include "schedule/search/forced_choices.h"
#include "schedule/search/path_search.h"
#include "schedule/search/stripe_bound.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <ranges>

namespace weir::schedule {
namespace {

/// The usual one first.
std::vector<std::shared_ptr<const graph::Graph>> loweringsOf(const std::shared_ptr<const graph::Graph>& graph,
                                                             const SearchSettings& settings)
{
    std::vector lowerings = {graph};
    std::ranges::copy(graph->alternatives, std::back_inserter(lowerings));
    for (const auto& each : std::vector(lowerings)) {
        if (settings.target.mode() == MemoryMode::DedicatedSram &&
            each->operations.size() <= tuning::mostOperationsToStageFor) {
            std::ranges::move(withEndsStagedInCache(*each), std::back_inserter(lowerings));
        }
    }
    return lowerings;
}

} // namespace

struct Solver::SearchSpace {
    SearchSpace(std::shared_ptr<const Workload> prepared, const SearchSpace* other, weights::Cache& weightCache,
                SearchWork& work, const Task& task)
        : workload(std::move(prepared)),
          costs(other != nullptr ? NodeCosts(*workload, other->costs) : NodeCosts(*workload)),
          runs(*workload, costs, other != nullptr ? &other->runs : nullptr, work, task),
          encodings(*workload, weightCache)
    {
    }

    std::shared_ptr<const Workload> workload;
    NodeCosts costs;
    RunTable runs;
    Encodings encodings;
};

struct Solver::FoundPath {
    const SearchSpace* space = nullptr;
    PlacedPath path;
    Bytes limit = 0;
    Cycles unplacedCost = 0;
    StripeSavings savings;
    double slowdownForFewCommands = 1;

    [[nodiscard]] std::int64_t stripes() const { return stripesAddedBy(*space->workload, path); }
    [[nodiscard]] bool fitsStream() const { return stripes() <= mostStripesInStream(*space->workload); }
    [[nodiscard]] std::int64_t usualStripes() const { return usualMostStripes(*space->workload, space->costs); }
};

Solver::Solver(const std::shared_ptr<const graph::Graph>& graph, const SearchSettings& settings,
               weights::Cache& weightCache, SearchWork& work, const Task& task)
{
    task.report("Costing layers");
    const auto addSpaces = [&](std::vector<Workload> workloads, const SearchSpace& like) {
        for (Workload& workload : workloads) {
            m_spaces.push_back(std::make_unique<const SearchSpace>(
                std::make_shared<const Workload>(std::move(workload)), &like, weightCache, work, task));
        }
    };
    for (const auto& each : loweringsOf(graph, settings)) {
        const SearchSpace* known = m_spaces.empty() ? nullptr : m_spaces.front().get();
        const auto workload = std::make_shared<const Workload>(prepareWorkload(each, settings));
        if (known != nullptr && workload->pinFailures.size() > known->workload->pinFailures.size()) {
            continue;
        }
        std::optional<Workload> reordered;
        parallelFor(2, [&](int job) {
            if (job == 0) {
                m_spaces.push_back(std::make_unique<const SearchSpace>(workload, known, weightCache, work, task));
            } else {
                reordered = withShortcutsFirst(*workload);
            }
        });
        const SearchSpace& dense = *m_densest.emplace_back(m_spaces.back().get());
        std::vector<Workload> others = fasterLayouts(*workload, dense.costs);
        if (reordered) {
            others.push_back(std::move(*reordered));
        }
        addSpaces(std::move(others), dense);
    }
    // The usual lowering, and the fastest of the others.
    std::vector<const SearchSpace*> promising = m_densest;
    std::ranges::stable_sort(promising.begin() + 1, promising.end(), {},
                             [](const SearchSpace* space) { return space->runs.costWhenFastest(); });
    for (const SearchSpace* dense : promising | std::views::take(tuning::loweringsWithForcedChoices)) {
        addSpaces(withForcedChoices(*dense->workload, dense->costs), *dense);
    }
    std::ranges::stable_sort(m_spaces, {}, [](const auto& space) { return space->runs.costWhenFastest(); });
    m_ampleLimit = findAmpleLimit();
    m_hasLongAttentionInCache = isLongAttentionInCache(*m_spaces.front()->workload);
}

Solver::~Solver() = default;

std::optional<Solver::FoundPath> Solver::bestPath(SearchSpaces spaces, Bytes limit, const Task& task,
                                                  StripeSavings leastSavings) const
{
    std::optional<FoundPath> best;
    Cycles costToBeat = std::numeric_limits<Cycles>::infinity();
    Cycles unplacedCost = costToBeat;
    std::int64_t effortLeft = tuning::placedBuffers + std::int64_t{tuning::placedBuffersPerNode} * nodeCount();
    for (const auto& space : spaces) {
        const RunTable& runs = space->runs;
        if (runs.costWhenFastest() >= costToBeat) {
            break;
        }
        CutGraph graph = sketchCutGraph(runs, limit, leastSavings, task);
        if (graph.start && graph.cuts[*graph.start].costToEnd >= costToBeat) {
            continue;
        }
        costCheapestPath(graph, runs, limit, task);
        if (!graph.start) {
            continue;
        }
        const Cycles unboundedCost = graph.cuts[*graph.start].costToEnd;
        const StripeSavings savings = saveStripes(graph, runs, limit, leastSavings, task);
        const Cycles bound = graph.cuts[*graph.start].costToEnd;
        unplacedCost = std::min(unplacedCost, bound);
        using enum Preallocated;
        for (const Preallocated which : {Nothing, UsedByCpu, LongLived, All}) {
            const bool isWorthTrying = bound < costToBeat && (!best || which == Nothing || effortLeft > 0);
            const auto preallocation = isWorthTrying ? preallocate(runs, graph, which) : std::nullopt;
            if (!preallocation || preallocation->end() > limit) {
                continue;
            }
            RunPlacer placer(runs, space->encodings, *preallocation, limit, task);
            if (std::optional<PlacedPath> path = findPath({runs, graph, placer, limit, costToBeat, effortLeft}, task)) {
                costToBeat = path->cost * tuning::costToReplacePath;
                best = {space.get(), std::move(*path), limit, 0, savings, (bound + 1) / (unboundedCost + 1)};
            }
        }
    }
    if (best) {
        best->unplacedCost = unplacedCost;
    }
    return best;
}

Solver::FoundPath Solver::withUsualStripes(FoundPath found, const Task& task) const
{
    const auto isOwn = [&](const auto& space) { return space.get() == found.space; };
    const SearchSpaces own(std::ranges::find_if(m_spaces, isOwn), 1);
    const Cycles unboundedCost = found.path.cost / found.slowdownForFewCommands;
    for (int tried = 0; tried < tuning::searchesForFewerStripes; ++tried) {
        const std::optional<StripeSavings> further =
            furtherSavings(found.savings, stripesByRun(*found.space->workload, found.path), found.usualStripes());
        std::optional<FoundPath> fewer = further ? bestPath(own, found.limit, task, *further) : std::nullopt;
        if (!fewer) {
            break;
        }
        found = std::move(*fewer);
        found.slowdownForFewCommands = found.path.cost / unboundedCost;
    }
    return found;
}

Solver::FoundPath Solver::withinBounds(FoundPath found, const Task& task) const
{
    const auto hasTooMany = [&] {
        return !found.fitsStream() || static_cast<double>(found.stripes()) >
                                          tuning::stripesAddedByPlacing * static_cast<double>(found.usualStripes());
    };
    for (Bytes limit = found.limit; hasTooMany() && limit < ampleLimit();) {
        limit = roundUp(limit + limit / tuning::marginForStripesDivisor + 1, alignment);
        if (std::optional<FoundPath> larger = bestPath(m_spaces, limit, task)) {
            found = std::move(*larger);
        }
    }
    return found;
}

Solver::Solution Solver::solutionOf(const FoundPath& found, const Task& task)
{
    const auto& [space, path, limit, unplacedCost, savings, slowdown] = found;
    return {limit,
            assemble(space->workload, space->costs, space->encodings, path, limit, task),
            {path.bytesWithPrefetch, path.liveBytes},
            (path.cost + 1) / (unplacedCost + 1),
            slowdown};
}

bool Solver::isSmall() const
{
    return std::ranges::any_of(
        m_spaces, [](const auto& space) { return space->workload->nodeCount() <= tuning::nodesInSmallNetwork; });
}

std::vector<Solver::Solution> Solver::solve(Bytes limit, const Task& task) const
{
    const bool isAmple = limit == ampleLimit() && nodeCount() <= tuning::nodesInModestNetwork;
    const std::size_t together = isSmall() || isAmple ? 1 : m_spaces.size();
    std::vector<Solution> solutions;
    for (std::size_t first = 0; first < m_spaces.size(); first += together) {
        std::optional<FoundPath> found = bestPath(SearchSpaces(m_spaces).subspan(first, together), limit, task);
        if (found && found->space->workload->hasCache()) {
            solutions.push_back(solutionOf(withUsualStripes(std::move(*found), task), task));
        } else if (found && found->fitsStream()) {
            solutions.push_back(solutionOf(*found, task));
        }
    }
    return solutions;
}

std::vector<Solver::Solution> Solver::solveLeast(const Task& task) const
{
    Bytes limit = leastLiveBytes(task).usual;
    if (limit == leastLiveBytes(task).thinnest) {
        return solveLeastFrom(limit, task);
    }
    std::optional<FoundPath> best;
    double leastExcess = std::numeric_limits<double>::infinity();
    for (int tried = 0; tried < tuning::limitsTriedForStripes && leastExcess > tuning::stripesAddedByPlacing; ++tried) {
        if (std::optional<FoundPath> found = bestPath(m_spaces, limit, task)) {
            const double excess = static_cast<double>(found->stripes()) / static_cast<double>(found->usualStripes());
            if (excess * tuning::fewerStripesWorthLargerLimit < leastExcess) {
                leastExcess = excess;
                best = std::move(found);
            }
        }
        limit = roundUp(limit + limit / tuning::marginForStripesDivisor, alignment);
    }
    return best ? std::vector{solutionOf(*best, task)} : solveLeastFrom(limit, task);
}

std::vector<Solver::Solution> Solver::solveLeastFrom(Bytes bound, const Task& task) const
{
    Bytes fails = bound - alignment;
    std::optional<FoundPath> fits = bestPath(m_spaces, bound, task);
    for (Bytes step = roundUp(bound / tuning::firstStepDivisor + 1, alignment), tried = bound; !fits; step *= 2) {
        ensure(step < Bytes{1} << 48, "no schedule exists at any limit");
        fails = tried;
        tried += step;
        fits = bestPath(m_spaces, tried, task);
    }
    FoundPath least = std::move(*fits);
    const Bytes precision =
        std::clamp<Bytes>(tuning::leastLimitPrecision * tuning::nodesToBisectFully / (nodeCount() + 1),
                          tuning::roughestLeastLimit, tuning::leastLimitPrecision);
    while (least.limit - fails > std::max(alignment, least.limit / precision)) {
        const Bytes middle = roundUp((fails + least.limit) / 2, alignment);
        if (std::optional<FoundPath> found = bestPath(m_spaces, middle, task)) {
            least = std::move(*found);
        } else {
            fails = middle;
        }
    }
    least = withinBounds(std::move(least), task);
    std::vector<Solution> solutions =
        isSmall() && m_spaces.size() > 1 ? solve(least.limit, task) : std::vector<Solution>();
    if (solutions.empty()) {
        solutions.push_back(solutionOf(least, task));
    }
    return solutions;
}

const Solver::LeastLiveBytes& Solver::leastLiveBytes(const Task& task) const
{
    return m_leastLiveBytes.get([&] {
        LeastLiveBytes least = {std::numeric_limits<Bytes>::max(), std::numeric_limits<Bytes>::max()};
        for (const SearchSpace* space : m_densest) {
            if (const std::optional<LeastLivePath> path = leastLivePath(space->runs, least.usual, task)) {
                const std::int64_t most = mostStripesInStream(*space->workload);
                const std::int64_t usual = usualMostStripes(*space->workload, space->costs);
                least.usual = std::min(least.usual, leastLimitWithin(space->runs, *path, usual));
                least.thinnest = std::min(least.thinnest, leastLimitWithin(space->runs, *path, most));
            }
        }
        return LeastLiveBytes{roundUp(least.usual, alignment), roundUp(least.thinnest, alignment)};
    });
}

Bytes Solver::findAmpleLimit() const
{
    Bytes ample = 0;
    for (const auto& space : SearchSpaces(m_spaces).first(isSmall() ? m_spaces.size() : 1)) {
        Bytes fastest = space->runs.bytesAt(0);
        Bytes weights = 0;
        for (int node = 0; node < space->workload->nodeCount(); ++node) {
            fastest = std::max(fastest, space->runs.bytesWhenFastest(node));
            weights +=
                space->workload->nodes[node].weightRule == WeightRule::Direct ? 0 : space->costs.weightBytes(node);
        }
        ample = std::max(ample, fastest + fastest / tuning::headroomDivisor + weights);
    }
    constexpr Bytes largestTensor = (Bytes{1} << 31) - alignment;
    return std::min(roundUp(ample, alignment), largestTensor);
}

int Solver::nodeCount() const
{
    return m_spaces.front()->workload->nodeCount();
}

} // namespace weir::schedule
