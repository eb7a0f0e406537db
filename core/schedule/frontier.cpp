// Which limits are solved. To probe a limit is to solve it, emit the schedule and time the program. The least limit
// that fits is probed, and an ample one. The span between them is split at another probe, and so on, wherever a span is
// wide or the time changes much within it. The schedules that no other beats are the frontier.
//
// A caller with a limit needs only part of that, and must still get the schedule that the whole frontier would give. So
// a span's probes depend on nothing outside it, and count only within its bounds: more bytes than its lower end, and
// not much less time than its upper end. A span can then be left out if it lies above the limit, or if a schedule in
// hand beats its bound.
//
// The span in which the user's limit lies is then split further, towards that limit. These probes count only if their
// time lies between that of the span's ends, so more memory is never slower. The one exception is that a limit does not
// fall off a cliff because a long schedule above that was too fast to count.
//
// Long attention in a cache has a CacheGrid instead of spans.

#include "schedule/frontier.h"

#include "base/parallel.h"
#include "schedule/cache_grid.h"
#include "schedule/search/solver.h"
#include "schedule/span.h"
#include "schedule/timed_choices.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <ranges>

namespace weir::schedule {
namespace {

/// Times that share a step of this scale count as equal. The scale is fixed: a step measured from the last point
/// listed would depend on all the points below.
double stepOf(Cycles cycles)
{
    return std::floor(std::log(cycles + 1) / std::log(tuning::timeResolution));
}

Frontier withResult(Frontier frontier, std::shared_ptr<const MeasuredSchedule> result)
{
    if (result) {
        frontier.push_back(std::move(result));
    }
    return undominated(std::move(frontier));
}

/// One walk over the spans.
struct Walk {
    SearchBound bound;
    const Probe* least = nullptr; ///< Null while it is being sought. The walk then only gets probes under way.
    Frontier found;
    Cycles fastest = std::numeric_limits<Cycles>::infinity(); ///< Of those within the bound.
    const Probe* discarded = nullptr; ///< The last long one within the bound that was too fast to count.

    void add(const Probe& probe)
    {
        if (least == nullptr || &probe == least || probe.bytes() > least->limit) {
            found.push_back(probe.result);
            fastest = probe.bytes() <= bound.upTo ? std::min(fastest, probe.cycles()) : fastest;
        }
    }

    [[nodiscard]] bool needs(const Span& span) const
    {
        return span.lower < bound.upTo &&
               span.leastCycles / bound.slack <= fastest * tuning::timeResolution * tuning::timeResolution;
    }
};

} // namespace

Frontier undominated(Frontier schedules)
{
    std::ranges::stable_sort(schedules, {}, [](const auto& point) {
        return std::tuple(point->schedule.sramBytes(), point->cost.cycles, point->cost.streamBytes);
    });
    Frontier frontier;
    for (auto& point : schedules) {
        if (frontier.empty() || stepOf(point->cost.cycles) < stepOf(frontier.back()->cost.cycles)) {
            frontier.push_back(std::move(point));
        }
    }
    return frontier;
}

class FrontierSearch::Implementation {
public:
    Implementation(const std::shared_ptr<const graph::Graph>& graph, const SearchSettings& settings,
                   weights::Cache& weightCache, Measure measure, const Task& task)
        : m_solver(graph, settings, weightCache, m_work, task), m_measure(std::move(measure)),
          m_weightCache(weightCache), m_solvesWholeGrid(!settings.allows(Technique::FewCommands))
    {
    }

    [[nodiscard]] const SearchWork& work() const { return m_work; }

    [[nodiscard]] Frontier frontier(const SearchBound& bound, const Task& task) const
    {
        task.report("Finding the least SRAM");
        if (m_solver.hasLongAttentionInCache() && bound.upTo > 0) {
            return frontierOnGrid(bound, task);
        }
        // That is serial work, so the probes that do not depend on it are made meanwhile.
        // The caller takes those, because it could not help with a loop that another thread starts.
        parallelFor(2, [&](int job) {
            if (job == 1) {
                (void)least(task);
            } else if (bound.triesNextToLeast) {
                (void)nextToLeast(task);
            } else if (bound.upTo > 0) {
                (void)probe(m_solver.ampleLimit(), task);
                Walk ahead = {bound};
                walkSpans(ahead, task);
            }
        });
        Walk walk = {bound, &least(task)};
        walk.add(*walk.least);
        walkSpans(walk, task);
        if (bound.triesNextToLeast && nextToLeast(task).result) {
            walk.add(nextToLeast(task));
        }
        return undominated(std::move(walk.found));
    }

    [[nodiscard]] Frontier refinedFor(Frontier frontier, Bytes limit, const Task& task) const
    {
        if (m_solver.hasLongAttentionInCache()) {
            const auto own = gridOf(task).forLimit(limit);
            // A compile that solves nothing else takes it, even if a smaller one is faster by chance.
            const auto beatsOwn = [&](const auto& point) {
                return own && !m_solvesWholeGrid && point->schedule.sramBytes() > 0 &&
                       point->schedule.sramBytes() <= limit &&
                       (point->schedule.sramBytes() >= own->schedule.sramBytes() ||
                        stepOf(point->cost.cycles) <= stepOf(own->cost.cycles));
            };
            std::erase_if(frontier, beatsOwn);
            return withResult(std::move(frontier), own);
        }
        Walk walk = {{limit}, &least(task)};
        std::vector<Span> others;
        const std::optional<Span> span = limit > walk.least->limit ? descend(walk, others, task) : std::nullopt;
        if (const Probe* best = span ? closeIn(*span, walk, task) : nullptr) {
            frontier.push_back(best->result);
        }
        const Probe* discarded = walk.discarded;
        const auto rivalsDiscarded = [&](const auto& point) {
            return point->schedule.sramBytes() <= limit &&
                   point->cost.cycles <= discarded->cycles() * tuning::slowdownAtCliff;
        };
        if (discarded != nullptr && discarded->bytes() > walk.least->limit &&
            std::ranges::none_of(frontier, rivalsDiscarded)) {
            frontier.push_back(discarded->result);
        }
        return undominated(std::move(frontier));
    }

    [[nodiscard]] Frontier withThinnerStripes(Frontier frontier, Bytes limit, const Task& task) const
    {
        task.report("Trying thinner stripes");
        const Probe& thinnest = least(task);
        const Probe usual = {.limit = frontier.front()->schedule.sramBytes(), .result = frontier.front()};
        frontier.push_back(thinnest.result);
        if (const Probe* best = closeIn(Span::whole(thinnest.limit, usual), {{limit}, &thinnest}, task)) {
            frontier.push_back(best->result);
        }
        return undominated(std::move(frontier));
    }

private:
    [[nodiscard]] CacheGrid gridOf(const Task& task) const
    {
        return {[this, &task](Bytes limit) -> const Probe& { return probe(limit, task); }, m_solver.ampleLimit()};
    }

    [[nodiscard]] Frontier frontierOnGrid(const SearchBound& bound, const Task& task) const
    {
        const CacheGrid grid = gridOf(task);
        if (bound.slack > 1 || m_solvesWholeGrid) {
            return withResult(grid.schedules(), least(task).result);
        }
        // Taken in turn, so that the dear ones start first. The last is the least.
        std::vector<Bytes> limits = grid.sizesFor(bound.upTo);
        limits.push_back(m_solver.ampleLimit());
        std::atomic<std::size_t> next = 0;
        parallelFor(static_cast<int>(limits.size()) + 1, [&](int /*job*/) {
            const std::size_t index = next++;
            (void)(index < limits.size() ? probe(limits[index], task) : least(task));
        });
        return withResult({least(task).result}, grid.forLimit(bound.upTo));
    }

    /// The fastest schedule that splitting towards the walk's bound finds, if any.
    const Probe* closeIn(Span span, const Walk& walk, const Task& task) const
    {
        const Bytes limit = walk.bound.upTo;
        const Bytes leastLimit = walk.least != nullptr ? walk.least->limit : 0;
        span = walk.least != nullptr ? span.above(*walk.least) : span;
        if (!span.endsInSchedule || std::isinf(span.lowerCycles)) {
            return nullptr;
        }
        const Probe* best = nullptr;
        for (int count = 0; count < tuning::mostProbesForLimit && span.lower < limit && span.isWorthClosingIn();
             ++count) {
            const Probe& middle = probe(span.middle(), task);
            const bool fits = middle.result && leastLimit < middle.bytes() && middle.bytes() <= limit;
            best = span.closeIn(middle, limit) && fits ? &middle : best;
        }
        return best;
    }

    /// The fastest of them.
    [[nodiscard]] Probe measured(std::vector<Solver::Solution> solutions, const Task& task) const
    {
        ++m_work.probes;
        Probe best;
        std::map<Cycles, std::pair<Solver::Solution*, ProgramCost>> byTime;
        for (Solver::Solution& solution : solutions) {
            const ProgramCost cost = m_measure(solution.schedule);
            byTime.try_emplace(cost.cycles, &solution, cost);
        }
        for (const auto& [cycles, candidate] : byTime | std::views::take(tuning::solutionsWithTimedChoices)) {
            if (cycles > byTime.begin()->first * tuning::slowdownBeyondTimedChoices) {
                break;
            }
            Solver::Solution& solution = *candidate.first;
            const ProgramCost cost = candidate.second;
            MeasuredSchedule timed = {std::move(solution.schedule), cost, {}, solution.slowdownForFewCommands};
            if (isWorthTimingChoices(timed, !best.result && solution.limit == m_solver.ampleLimit())) {
                takeTimedChoices(timed, m_measure, m_weightCache, task);
            }
            if (!best.result || timed.cost.cycles < best.cycles()) {
                best = {solution.limit, solution.likelyLimits, solution.placementLoss,
                        std::make_shared<const MeasuredSchedule>(std::move(timed))};
            }
        }
        return best;
    }

    const Probe& least(const Task& task) const
    {
        return m_least.get([&] {
            const auto [usual, thinnest] = m_solver.leastLiveBytes(task);
            Probe least = measured(m_solver.solveLeast(task), task);
            const Bytes ofTiles = std::min(least.result->schedule.workload->graph->bytesOfTallerTiles, thinnest);
            if (const Bytes thinner = roundUp(thinnest - ofTiles, alignment);
                thinner < std::min(usual, least.bytes())) {
                least.result = std::make_shared<const MeasuredSchedule>(
                    MeasuredSchedule{least.result->schedule, least.result->cost, thinner});
            }
            return least;
        });
    }

    const Probe& nextToLeast(const Task& task) const
    {
        const Bytes leastLive = m_solver.leastLiveBytes(task).usual;
        return leastLive > 0 ? probe(roundUp(leastLive + leastLive / tuning::nextToLeastDivisor, alignment), task)
                             : least(task);
    }

    const Probe& probe(Bytes limit, const Task& task) const
    {
        std::unique_lock lock(m_mutex);
        const Lazy<Probe>& known = m_probes[limit];
        lock.unlock();
        return known.get([&] {
            Probe solved = solve(limit, task);
            return limit == m_solver.ampleLimit() && m_solver.isSmall() ? orFasterBelow(std::move(solved), task)
                                                                        : solved;
        });
    }

    [[nodiscard]] Probe solve(Bytes limit, const Task& task) const
    {
        std::vector<Solver::Solution> solutions = m_solver.solve(limit, task);
        Probe solved = solutions.empty() ? Probe{limit} : measured(std::move(solutions), task);
        return solved.result && solved.result->cost.fitsDriver ? solved : Probe{limit};
    }

    /// A schedule that is faster than the ample one, and a little smaller, would be discarded when it was found. In a
    /// small network estimates err enough for that to be common, so it is looked for now.
    [[nodiscard]] Probe orFasterBelow(Probe ample, const Task& task) const
    {
        for (int count = 0; count < tuning::mostProbesBelowAmple && ample.result; ++count) {
            if (ample.bytes() <= m_solver.leastLiveBytes(task).usual) {
                break;
            }
            Probe below = solve(ample.bytes() - alignment, task);
            if (!below.result || below.cycles() > ample.cycles()) {
                break;
            }
            below.limit = ample.limit;
            ample = std::move(below);
        }
        return ample;
    }

    /// The span as it is to be split, if it is.
    [[nodiscard]] static std::optional<Span> toSplit(const Span& span, const Walk& walk)
    {
        if (span.isWide()) {
            return span;
        }
        const Span above = walk.least != nullptr ? span.above(*walk.least) : span;
        return above.isWorthSplitting() ? std::optional(above) : std::nullopt;
    }

    /// Splits the span that holds the bound for as long as the whole search would, and lists the spans that fall below
    /// it. Gives the last, if the bound is still inside it.
    std::optional<Span> descend(Walk& walk, std::vector<Span>& below, const Task& task) const
    {
        const Bytes leastLive = m_solver.leastLiveBytes(task).usual;
        if (walk.bound.upTo <= leastLive || m_solver.ampleLimit() <= leastLive) {
            return std::nullopt;
        }
        const Probe& ample = probe(m_solver.ampleLimit(), task);
        if (ample.result) {
            walk.add(ample);
        }
        std::vector<Span> next = {Span::whole(leastLive, ample)};
        while (true) {
            const auto holding = std::ranges::find_if(
                next, [&](const Span& span) { return span.lower < walk.bound.upTo && walk.bound.upTo < span.upper; });
            std::copy(next.begin(), holding, std::back_inserter(below));
            if (holding == next.end()) {
                return std::nullopt;
            }
            const std::optional<Span> span = toSplit(*holding, walk);
            if (!span) {
                return *holding;
            }
            probeAhead(*span, walk.bound.upTo, task);
            next.clear();
            split(*span, walk, next, task);
        }
    }

    /// Where a wide span is split depends on no time, so other threads can be solving the next limits already.
    void probeAhead(Span span, Bytes towards, const Task& task) const
    {
        std::vector<Bytes> limits;
        Span below = span;
        while (span.lower < towards && towards < span.upper &&
               (span.isWide() || (!limits.empty() && span.middle() == towards))) {
            below = span;
            const Bytes middle = limits.emplace_back(span.middle());
            (towards < middle ? span.upper : span.lower) = middle;
        }
        if (span.isOfLongProgram && !limits.empty() && limits.back() == towards) {
            // The span that ends at the limit is split next, in case less SRAM does as well.
            below.upper = towards;
            if (below.isWide()) {
                limits.push_back(below.middle());
            }
        }
        parallelFor(static_cast<int>(limits.size()), [&](int index) { (void)probe(limits[index], task); });
    }

    void split(const Span& span, Walk& walk, std::vector<Span>& halves, const Task& task) const
    {
        const Probe& middle = probe(span.middle(), task);
        if (span.admits(middle)) {
            walk.add(middle);
        } else if (middle.result && middle.bytes() > span.lower && middle.bytes() <= walk.bound.upTo &&
                   span.mayHoldCliff()) {
            walk.discarded = &middle;
        }
        std::ranges::copy(span.halves(middle), std::back_inserter(halves));
    }

    void walkSpans(Walk& walk, const Task& task) const
    {
        std::vector<Span> open;
        const std::optional<Span> holding = descend(walk, open, task);
        if (const Probe* best = holding && walk.bound.willBeRefined ? closeIn(*holding, walk, task) : nullptr) {
            walk.fastest = std::min(walk.fastest, best->cycles());
        }
        for (int level = 0; !open.empty(); ++level) {
            task.report("Timing schedules", 1 - std::pow(tuning::progressLeftPerLevel, level));
            std::vector<Span> spans;
            for (const Span& each : std::exchange(open, {})) {
                if (const std::optional<Span> span = walk.needs(each) ? toSplit(each, walk) : std::nullopt) {
                    spans.push_back(*span);
                }
            }
            std::vector<Bytes> limits;
            std::ranges::transform(spans, std::back_inserter(limits), &Span::middle);
            if (spans.size() == 1 && spans.front().isWide() &&
                spans.front().upperCycles > walk.fastest * tuning::slowdownToProbeAhead) {
                // The middle will be slower still, and the span above it is then split next. Another thread is idle.
                Span above = spans.front();
                above.lower = limits.front();
                limits.push_back(above.middle());
            }
            parallelFor(static_cast<int>(limits.size()), [&](int index) { (void)probe(limits[index], task); });
            for (const Span& span : spans) {
                split(span, walk, open, task);
            }
        }
    }

    mutable SearchWork m_work;
    Solver m_solver;
    Measure m_measure;
    weights::Cache& m_weightCache;
    bool m_solvesWholeGrid; ///< For any limit. Where a stream's length binds, a smaller cache may be far faster.
    Lazy<Probe> m_least;
    mutable std::mutex m_mutex;
    mutable std::map<Bytes, Lazy<Probe>> m_probes;
};

FrontierSearch::FrontierSearch(const std::shared_ptr<const graph::Graph>& graph, const SearchSettings& settings,
                               weights::Cache& weightCache, Measure measure, const Task& task)
    : m_implementation(std::make_unique<const Implementation>(graph, settings, weightCache, std::move(measure), task))
{
}

FrontierSearch::~FrontierSearch() = default;

Frontier FrontierSearch::frontier(std::optional<SearchBound> bound, const Task& task) const
{
    const SearchBound everything = {std::numeric_limits<Bytes>::max(), std::numeric_limits<double>::infinity()};
    return m_implementation->frontier(bound.value_or(everything), task);
}

Frontier FrontierSearch::refinedFor(Frontier frontier, Bytes limit, const Task& task) const
{
    return m_implementation->refinedFor(std::move(frontier), limit, task);
}

Frontier FrontierSearch::withThinnerStripes(Frontier frontier, Bytes limit, const Task& task) const
{
    return m_implementation->withThinnerStripes(std::move(frontier), limit, task);
}

const SearchWork& FrontierSearch::work() const
{
    return m_implementation->work();
}

} // namespace weir::schedule
