#include "schedule/frontier.h"

#include "base/parallel.h"
#include "schedule/solver.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace weir::schedule {
namespace {

/// The search, solved for one limit and timed on its real program.
struct Probe {
    Bytes limit = 0;
    std::array<Bytes, 2> likelyLimits{};
    std::optional<MeasuredSchedule> result;

    [[nodiscard]] Bytes bytes() const { return result->schedule.sramBytes(); }
    [[nodiscard]] Cycles cycles() const { return result->measurement.cycles; }
};

/// Probes a fixed grid of limits, and then inside each span of the grid where time changes most. A span's probes depend
/// on nothing outside it, and count only if they need more than its lower end. So the spans below a limit give exactly
/// the part of the whole frontier that lies below it.
class FrontierSearch {
public:
    FrontierSearch(const Solver& solver, const Measure& measure, const Task& task)
        : m_solver(solver), m_measure(measure), m_task(task)
    {
    }

    Frontier run(std::optional<Bytes> upTo)
    {
        m_task.report("Finding the least SRAM");
        std::vector<Probe> ends = probeGrid(upTo);
        const int count = static_cast<int>(ends.size());
        std::atomic<int> done = 0;
        std::vector<std::vector<Probe>> spans(ends.size());
        parallelFor(count - 1, [&](int index) {
            m_task.report("Timing schedules", done++ / static_cast<double>(count));
            spans[index + 1] = refine(ends[index], ends[index + 1]);
        });

        Frontier found;
        for (int index = 0; index < count; ++index) {
            spans[index].push_back(std::move(ends[index]));
            for (Probe& probe : spans[index]) {
                if (probe.result && (index == 0 || probe.bytes() > spans[index - 1].back().limit)) {
                    found.push_back(std::move(*probe.result));
                }
            }
        }
        return undominated(std::move(found));
    }

private:
    /// Finding the least limit is serial work, so the limits that are likely to lie above it are probed meanwhile.
    [[nodiscard]] std::vector<Probe> probeGrid(std::optional<Bytes> upTo) const
    {
        const std::vector<Bytes> likely = grid(m_solver.leastLiveBytes(), upTo);
        std::vector<Probe> early(likely.size());
        parallelFor(static_cast<int>(likely.size()),
                    [&](int index) { early[index] = probe(index == 0 ? m_solver.leastLimit() : likely[index]); });

        const std::vector<Bytes> limits = grid(early.front().limit, upTo);
        std::vector<Probe> probes;
        for (const Bytes limit : limits) {
            const auto known = std::ranges::find(early, limit, &Probe::limit);
            probes.push_back(known != early.end() ? std::move(*known) : probe(limit));
        }
        return probes;
    }

    [[nodiscard]] Probe probe(Bytes limit) const
    {
        std::optional<Solver::Solution> solution = m_solver.solve(limit);
        if (!solution) {
            return {.limit = limit};
        }
        const Measurement measurement = m_measure(solution->schedule);
        return {limit, solution->likelyLimits, MeasuredSchedule{std::move(solution->schedule), measurement}};
    }

    /// The two ends, and between them the sizes that SRAM comes in. It stops at the first that reaches `upTo`.
    [[nodiscard]] std::vector<Bytes> grid(Bytes least, std::optional<Bytes> upTo) const
    {
        constexpr Bytes largestTensor = (Bytes{1} << 31) - alignment;
        const Bytes fastest = m_solver.liveBytesWhenFastest();
        const Bytes ample = roundUp(fastest + fastest / 4 + m_solver.bufferableBytes(), alignment);
        const Bytes most = std::max(least, std::min(ample, largestTensor));
        std::set<Bytes> limits = {least, std::clamp(fastest, least, most), most};
        for (Bytes size = 1024; size < most; size *= 2) {
            for (const Bytes limit : {size, size + size / 2}) {
                const bool isWorthIt = limit * 32 >= fastest || (limit == size && limit * 256 >= fastest);
                if (least < limit && limit < most && isWorthIt && (limit == size || limit < 8 * fastest)) {
                    limits.insert(limit);
                }
            }
        }
        const auto last = upTo ? limits.lower_bound(*upTo) : limits.end();
        return {limits.begin(), last == limits.end() ? last : std::next(last)};
    }

    /// Narrows the steps of the staircase that have the largest area, on logarithmic axes.
    [[nodiscard]] std::vector<Probe> refine(const Probe& lower, const Probe& upper) const
    {
        constexpr std::size_t mostProbes = 6;
        constexpr double leastArea = 1e-3;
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
        while (probes.size() < mostProbes) {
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
            if (areaBelow(step) <= leastArea * (1 + static_cast<double>(probes.size()) / 2)) {
                break;
            }
            const Point above = points[step];
            const Bytes below = points[step - 1].bytes;
            // A cliff most likely lies where the faster schedule stops fitting.
            const auto* const likely =
                std::find_if(above.likelyLimits.begin(), above.likelyLimits.end(), [&](Bytes limit) {
                    return limit > below + (above.bytes - below) / 8 && limit + alignment < above.bytes;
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
        // A larger schedule must gain this share of the time to be worth listing.
        constexpr double leastGain = 0.001;
        std::stable_sort(found.begin(), found.end(), [](const MeasuredSchedule& a, const MeasuredSchedule& b) {
            return std::tuple(a.schedule.sramBytes(), a.measurement.cycles, a.measurement.streamBytes) <
                   std::tuple(b.schedule.sramBytes(), b.measurement.cycles, b.measurement.streamBytes);
        });
        Frontier frontier;
        for (MeasuredSchedule& point : found) {
            if (frontier.empty() || point.measurement.cycles < frontier.back().measurement.cycles * (1 - leastGain)) {
                frontier.push_back(std::move(point));
            }
        }
        return frontier;
    }

    const Solver& m_solver;
    const Measure& m_measure;
    const Task& m_task;
};

} // namespace

Frontier searchFrontier(std::shared_ptr<const lower::Graph> graph, const Settings& settings, std::optional<Bytes> upTo,
                        weights::Cache& weightCache, const Measure& measure, const Task& task)
{
    const Solver solver(std::move(graph), settings, weightCache, task);
    return FrontierSearch(solver, measure, task).run(upTo);
}

} // namespace weir::schedule
