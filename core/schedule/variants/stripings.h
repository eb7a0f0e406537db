#pragma once

#include "schedule/search_work.h"
#include "schedule/variants/striped_run.h"

namespace weir::schedule {

/// One of a run's stripings.
struct StripingId {
    static constexpr int bottomUp = 1;
    static constexpr int lastNodeFirst = 2;
    static constexpr int orders = 4;

    int rate = 0;  ///< 0 is the coarsest, which for a lone node is no striping at all.
    int order = 0; ///< 0 is from the top with the first node first. The two bits above change that.

    [[nodiscard]] int index() const { return rate * orders + order; }
};

/// The ways to cut runs of one shape into stripes. Each is worked out when it is first asked for. Thread-safe.
class Stripings {
public:
    Stripings(const Workload& workload, const Run& run, int mostRounds, SearchWork& work);

    [[nodiscard]] int rateCount() const { return static_cast<int>(m_rates.size()); }

    /// The first so many may be in a schedule. The rest only tell what more commands would save.
    [[nodiscard]] int usableRateCount() const { return m_usableRates; }

    [[nodiscard]] double roundsAt(int rate) const;

    /// The coarsest that takes at least this many rounds, or else the finest.
    [[nodiscard]] int rateFor(double rounds) const;

    /// Null if the settings or a pin rule it out.
    [[nodiscard]] const StripedRun* find(StripingId id) const;

private:
    /// Whether a rate makes more stripes than so many, of the kind that Technique::FewCommands bounds.
    [[nodiscard]] bool exceeds(int rate, double stripes) const;

    const Workload& m_workload;
    const Run& m_run;
    SearchWork& m_work;
    std::vector<double> m_rates;
    int m_usableRates = 0;
    std::vector<Lazy<StripedRun>> m_striped;
};

} // namespace weir::schedule
