// Which limits are solved. To probe a limit is to solve it, emit the schedule and time the program. The least limit
// that fits is probed, and a fixed grid of sizes above it. Two neighbours of the grid enclose a span, in which a few
// more limits are probed where the time changes most. The schedules that no other beats are the frontier.
//
// A caller with a limit needs only part of that, and must still get the schedule that the whole frontier would give. So
// a span's probes depend on nothing outside it, and count only within its bounds: more bytes than its lower end, and no
// fewer cycles than the solver's bound for its upper end. A span can then be left out if it lies above the limit, or if
// a schedule in hand clearly beats its bound.

#include "schedule/frontier.h"

#include "base/parallel.h"
#include "schedule/search/solver.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

namespace weir::schedule {
namespace {

/// The search, solved for one limit and timed on its real program.
struct Probe {
    Bytes limit = 0;
    std::array<Bytes, 2> likelyLimits{};
    std::optional<MeasuredSchedule> result;

    [[nodiscard]] Bytes bytes() const { return result->schedule.sramBytes(); }
    [[nodiscard]] Cycles cycles() const { return result->cost.cycles; }
};

/// Times that share a step of this scale count as equal. The scale is fixed: a step measured from the last point
/// listed would depend on all the points below.
double stepOf(Cycles cycles)
{
    return std::floor(std::log(cycles + 1) / std::log(tuning::timeResolution));
}

class FrontierSearch {
public:
    FrontierSearch(const Solver& solver, std::optional<SearchBound> bound, const Measure& measure, const Task& task)
        : m_solver(solver), m_bound(bound), m_measure(measure), m_task(task)
    {
    }

    Frontier run()
    {
        m_task.report("Finding the least SRAM");
        // That is serial work, so the grid that is likely to follow from it is probed meanwhile.
        // The caller takes the grid, because it could not help with a loop that another thread starts.
        Probe least;
        parallelFor(2, [&](int job) {
            if (job == 0) {
                probeSpans(grid(m_solver.leastLiveBytes()));
            } else {
                least = probe(m_solver.leastLimit());
            }
        });
        const std::vector<Bytes> limits = grid(least.limit);
        const std::vector<Span> spans = probeSpans(limits);
        m_gridProbes[limits.front()] = std::move(least);

        std::atomic<int> done = 0;
        std::vector<std::vector<Probe>> inside(spans.size());
        parallelFor(static_cast<int>(spans.size()), [&](int index) {
            m_task.report("Timing schedules", done++ / static_cast<double>(spans.size()));
            inside[index] = refine(m_gridProbes.at(spans[index].lower), m_gridProbes.at(spans[index].upper));
        });

        Frontier found;
        found.push_back(std::move(m_gridProbes.at(limits.front()).result.value()));
        for (std::size_t index = 0; index < spans.size(); ++index) {
            inside[index].push_back(std::move(m_gridProbes.at(spans[index].upper)));
            for (Probe& probe : inside[index]) {
                if (spans[index].admits(probe)) {
                    found.push_back(std::move(*probe.result));
                }
            }
        }
        return undominated(std::move(found));
    }

private:
    struct Span {
        Bytes lower = 0;
        Bytes upper = 0;
        Cycles leastCycles = 0;

        [[nodiscard]] bool admits(const Probe& probe) const
        {
            return probe.result && probe.bytes() > lower && probe.cycles() >= leastCycles;
        }
    };

    /// The spans of a grid that could hold the choice, ascending. Their ends are probed, except the grid's first limit.
    std::vector<Span> probeSpans(const std::vector<Bytes>& limits)
    {
        std::vector<Span> spans;
        std::optional<Cycles> toBeat;
        for (std::size_t index = limits.size() - 1; index > 0; --index) {
            const Span span = {limits[index - 1], limits[index], m_solver.leastCycles(limits[index])};
            if (toBeat &&
                span.leastCycles > *toBeat * balancedSlack * tuning::timeResolution * tuning::timeResolution) {
                break;
            }
            spans.insert(spans.begin(), span);
            if (m_bound && !m_bound->keepsSlower && !toBeat && span.upper <= m_bound->upTo) {
                probeGrid({span.upper});
                if (const Probe& top = m_gridProbes.at(span.upper); span.admits(top)) {
                    toBeat = top.cycles();
                }
            }
        }
        const auto ends = static_cast<std::ptrdiff_t>(std::min(spans.size() + 1, limits.size() - 1));
        probeGrid({limits.end() - ends, limits.end()});
        return spans;
    }

    void probeGrid(std::vector<Bytes> limits)
    {
        std::erase_if(limits, [&](Bytes limit) { return !m_gridProbes.try_emplace(limit).second; });
        parallelFor(static_cast<int>(limits.size()),
                    [&](int index) { m_gridProbes.at(limits[index]) = probe(limits[index]); });
    }

    [[nodiscard]] Probe probe(Bytes limit) const
    {
        std::optional<Solver::Solution> solution = m_solver.solve(limit);
        if (!solution) {
            return {.limit = limit};
        }
        const ProgramCost cost = m_measure(solution->schedule);
        return {limit, solution->likelyLimits, MeasuredSchedule{std::move(solution->schedule), cost}};
    }

    /// The two ends, and between them the sizes that SRAM comes in. It stops at the first that reaches the limit.
    [[nodiscard]] std::vector<Bytes> grid(Bytes least) const
    {
        constexpr Bytes largestTensor = (Bytes{1} << 31) - alignment;
        const Bytes fastest = m_solver.liveBytesWhenFastest();
        const Bytes ample =
            roundUp(fastest + fastest / tuning::headroomDivisor + m_solver.bufferableBytes(), alignment);
        const Bytes most = std::max(least, std::min(ample, largestTensor));
        std::set<Bytes> limits = {least, std::clamp(fastest, least, most), most};
        for (Bytes size = tuning::smallestGridLimit; size < most; size *= 2) {
            for (const Bytes limit : {size, size + size / 2}) {
                const bool isWorthIt = limit * tuning::fineGridReachBelow >= fastest ||
                                       (limit == size && limit * tuning::gridReachBelow >= fastest);
                if (least < limit && limit < most && isWorthIt &&
                    (limit == size || limit < tuning::fineGridReachAbove * fastest)) {
                    limits.insert(limit);
                }
            }
        }
        // If nothing meets a budget, what comes nearest may lie just above the least.
        const Bytes leastBound = m_bound && m_bound->keepsSlower ? least + 1 : 0;
        const auto last = m_bound ? limits.lower_bound(std::max(m_bound->upTo, leastBound)) : limits.end();
        return {limits.begin(), last == limits.end() ? last : std::next(last)};
    }

    /// Narrows the steps of the staircase that have the largest area, on logarithmic axes.
    [[nodiscard]] std::vector<Probe> refine(const Probe& lower, const Probe& upper) const
    {
        struct Point {
            Bytes bytes;
            std::array<Bytes, 2> likelyLimits;
            Cycles cycles;
        };
        std::vector<Probe> probes;
        if (!upper.result) {
            return probes;
        }
        std::vector<Point> points = {{lower.limit, {}, lower.result ? lower.cycles() : 2 * upper.cycles()},
                                     {upper.bytes(), upper.likelyLimits, upper.cycles()}};
        while (probes.size() < tuning::mostProbesInSpan) {
            const auto areaBelow = [&](std::size_t index) {
                const Bytes width = points[index].bytes - points[index - 1].bytes;
                return width <= alignment
                           ? 0
                           : std::log(points[index - 1].cycles / points[index].cycles) * width / points[index].bytes;
            };
            std::size_t step = 1;
            for (std::size_t index = 2; index < points.size(); ++index) {
                step = areaBelow(index) > areaBelow(step) ? index : step;
            }
            if (areaBelow(step) <=
                tuning::leastAreaToProbe * (1 + static_cast<double>(probes.size()) * tuning::areaGrowthPerProbe)) {
                break;
            }
            const Point above = points[step];
            const Bytes below = points[step - 1].bytes;
            // A cliff most likely lies where the faster schedule stops fitting.
            const auto* const likely =
                std::find_if(above.likelyLimits.begin(), above.likelyLimits.end(), [&](Bytes limit) {
                    return limit > below + (above.bytes - below) / tuning::guessMarginDivisor &&
                           limit + alignment < above.bytes;
                });
            const Bytes limit = likely != above.likelyLimits.end() ? *likely : (below + above.bytes) / 2;
            const Probe& added = probes.emplace_back(probe(roundUp(limit, alignment)));
            const Cycles cycles =
                std::min(added.result ? added.cycles() : points[step - 1].cycles, points[step - 1].cycles);
            points.insert(points.begin() + static_cast<std::ptrdiff_t>(step),
                          {added.limit, added.likelyLimits, cycles});
        }
        return probes;
    }

    static Frontier undominated(Frontier found)
    {
        std::stable_sort(found.begin(), found.end(), [](const MeasuredSchedule& a, const MeasuredSchedule& b) {
            return std::tuple(a.schedule.sramBytes(), a.cost.cycles, a.cost.streamBytes) <
                   std::tuple(b.schedule.sramBytes(), b.cost.cycles, b.cost.streamBytes);
        });
        Frontier frontier;
        for (MeasuredSchedule& point : found) {
            if (frontier.empty() || stepOf(point.cost.cycles) < stepOf(frontier.back().cost.cycles)) {
                frontier.push_back(std::move(point));
            }
        }
        return frontier;
    }

    const Solver& m_solver;
    std::optional<SearchBound> m_bound;
    const Measure& m_measure;
    const Task& m_task;
    std::map<Bytes, Probe> m_gridProbes;
};

} // namespace

Frontier searchFrontier(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings,
                        std::optional<SearchBound> bound, weights::Cache& weightCache, const Measure& measure,
                        const Task& task)
{
    const Solver solver(std::move(graph), settings, weightCache, task);
    return FrontierSearch(solver, bound, measure, task).run();
}

} // namespace weir::schedule
