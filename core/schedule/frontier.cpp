#include "schedule/frontier.h"

#include "base/invariant.h"
#include "base/parallel.h"
#include "schedule/assembly.h"

#include <cmath>

namespace weir::schedule {
namespace {

/// A larger schedule must gain this share of the time to be worth listing.
constexpr double leastGain = 0.001;

/// Solves the search for one limit after another, choosing each where the frontier is least well known.
class FrontierSearch {
public:
    FrontierSearch(std::shared_ptr<const Workload> workload, weights::Cache& weightCache, const Measure& measure,
                   const Task& task)
        : m_workload(std::move(workload)), m_measure(measure), m_task(task), m_costs(*m_workload),
          m_lattice(*m_workload, m_costs, task), m_encodings(*m_workload, weightCache, task),
          m_anchors(proposeAnchors(*m_workload))
    {
    }

    Frontier run()
    {
        m_task.report("Finding the least SRAM");
        const Bytes least = leastLimit();
        probe(firstLimits(least));
        for (std::vector<Bytes> limits = nextLimits(); !limits.empty(); limits = nextLimits()) {
            probe(limits);
        }
        Frontier frontier;
        for (Probe* point : undominated()) {
            frontier.push_back(std::move(*point->result));
        }
        return frontier;
    }

private:
    static constexpr std::size_t mostProbes = 40;
    static constexpr std::size_t probesAtOnce = 4;

    struct Probe {
        std::optional<MeasuredSchedule> result;
        Bytes liveBytes = 0;

        [[nodiscard]] Bytes bytes() const { return result->schedule.sramBytes(); }
        [[nodiscard]] Cycles cycles() const { return result->measurement.cycles; }
    };

    [[nodiscard]] std::optional<Route> routeWithin(Bytes limit) const
    {
        return findRoute(*m_workload, m_lattice, m_encodings, m_anchors, limit, m_task);
    }

    [[nodiscard]] Bytes leastLimit() const
    {
        constexpr Bytes precision = 400;
        const Bytes bound = roundUp(m_lattice.leastLiveBytes(), alignment);
        Bytes fails = bound - alignment;
        Bytes fits = bound;
        for (Bytes step = roundUp(bound / 64 + 1, alignment); !routeWithin(fits); step *= 2) {
            ensure(step < Bytes{1} << 48, "no schedule exists at any limit");
            fails = fits;
            fits += step;
        }
        while (fits - fails > std::max(alignment, fits / precision)) {
            const Bytes middle = roundUp((fails + fits) / 2, alignment);
            (routeWithin(middle) ? fits : fails) = middle;
        }
        return fits;
    }

    /// The two ends, and between them the sizes that SRAM comes in.
    [[nodiscard]] std::vector<Bytes> firstLimits(Bytes least) const
    {
        const Bytes fastest = roundUp(m_lattice.liveBytesWhenFastest(), alignment);
        Bytes most = fastest + fastest / 4;
        for (int node = 0; node < m_workload->nodeCount(); ++node) {
            most += m_workload->nodes[node].weightRule == WeightRule::Direct ? 0 : m_costs.weightBytes(node);
        }
        const int addressBits = specOf(m_workload->settings.target.accelerator).addressBits();
        most = std::max(least, std::min(roundUp(most, alignment), Bytes{1} << (addressBits - 1)));
        std::set<Bytes> limits = {least, std::clamp(fastest, least, most), most};
        for (Bytes size = 1024; size < most; size *= 2) {
            for (const Bytes limit : {size, size + size / 2}) {
                const bool isNearTop = limit * 32 >= most || (limit == size && limit * 256 >= most);
                if (least < limit && limit < most && isNearTop) {
                    limits.insert(limit);
                }
            }
        }
        return {limits.begin(), limits.end()};
    }

    /// Inside the steps of the staircase that have the largest area, on logarithmic axes.
    [[nodiscard]] std::vector<Bytes> nextLimits()
    {
        constexpr double leastArea = 2e-4;
        const std::vector<Probe*> points = undominated();
        std::vector<std::pair<double, Bytes>> offers;
        for (std::size_t index = 1; index < points.size(); ++index) {
            const Probe& faster = *points[index];
            const Bytes above = faster.bytes();
            const auto tried = m_probes.lower_bound(above);
            const Bytes below =
                std::max(tried == m_probes.begin() ? 0 : std::prev(tried)->first, points[index - 1]->bytes());
            // The faster schedule may well fit in its own live bytes.
            const Bytes tight = roundUp(faster.liveBytes, alignment);
            const auto middle = static_cast<Bytes>(std::sqrt(std::max(below, above / 4) * static_cast<double>(above)));
            const Bytes limit = middle <= tight && tight < above - above / 50 ? tight : roundUp(middle, alignment);
            const double area = std::log(points[index - 1]->cycles() / faster.cycles()) *
                                std::log(static_cast<double>(above) / std::max({below, above / 2, alignment}));
            // The last step decides how much Performance takes, so even a low one is worth narrowing.
            const double weight = index + 1 == points.size() ? 4 : 1;
            if (below < limit && limit < above && area * weight > leastArea && above - below > above / 200) {
                offers.emplace_back(-area * weight, limit);
            }
        }
        std::sort(offers.begin(), offers.end());
        std::vector<Bytes> limits;
        for (const auto& [area, limit] : offers) {
            if (limits.size() < probesAtOnce && m_probes.size() + limits.size() < mostProbes) {
                limits.push_back(limit);
            }
        }
        return limits;
    }

    void probe(const std::vector<Bytes>& limits)
    {
        m_task.report("Timing schedules", static_cast<double>(m_probes.size()) / mostProbes);
        std::vector<Probe> probes(limits.size());
        parallelFor(static_cast<int>(limits.size()), [&](int index) {
            if (const std::optional<Route> route = routeWithin(limits[index])) {
                Schedule schedule = assemble(m_workload, m_costs, m_encodings, *route, limits[index]);
                const Measurement measurement = m_measure(schedule);
                probes[index] = {MeasuredSchedule{std::move(schedule), measurement}, route->liveBytes};
            }
        });
        for (std::size_t index = 0; index < limits.size(); ++index) {
            m_probes[limits[index]] = std::move(probes[index]);
        }
    }

    std::vector<Probe*> undominated()
    {
        std::vector<Probe*> found;
        for (auto& [limit, probe] : m_probes) {
            if (probe.result) {
                found.push_back(&probe);
            }
        }
        std::stable_sort(found.begin(), found.end(), [](const Probe* a, const Probe* b) {
            return std::tuple(a->bytes(), a->cycles(), a->result->measurement.streamBytes) <
                   std::tuple(b->bytes(), b->cycles(), b->result->measurement.streamBytes);
        });
        std::vector<Probe*> points;
        for (Probe* probe : found) {
            if (points.empty() || probe->cycles() < points.back()->cycles() * (1 - leastGain)) {
                points.push_back(probe);
            }
        }
        return points;
    }

    std::shared_ptr<const Workload> m_workload;
    const Measure& m_measure;
    const Task& m_task;
    NodeCosts m_costs;
    Lattice m_lattice;
    Encodings m_encodings;
    std::vector<Anchors> m_anchors;
    std::map<Bytes, Probe> m_probes; ///< By limit.
};

} // namespace

Frontier searchFrontier(std::shared_ptr<const lower::Graph> graph, const Settings& settings,
                        weights::Cache& weightCache, const Measure& measure, const Task& task)
{
    auto workload = std::make_shared<const Workload>(prepareWorkload(std::move(graph), settings));
    return FrontierSearch(std::move(workload), weightCache, measure, task).run();
}

} // namespace weir::schedule
