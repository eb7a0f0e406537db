#include "schedule/variants/stripings.h"

#include "schedule/tuning.h"

#include <algorithm>

namespace weir::schedule {
namespace {

std::vector<double> ratesToTry(const Workload& workload, const Run& run, int mostRounds)
{
    if (run.nodes.size() > 1) {
        return rateOptions(workload, run, mostRounds);
    }
    // Stripes of a lone node serve only to lay its output over its input.
    const bool stripes = workload.settings.allows(Technique::Overlay) || workload.nodes[run.nodes.begin].pinnedRows > 0;
    std::vector<double> rates = stripes ? rateOptions(workload, run, mostRounds) : std::vector<double>();
    rates.insert(rates.begin(), 0);
    return rates;
}

} // namespace

Stripings::Stripings(const Workload& workload, const Run& run, int mostRounds, SearchWork& work)
    : m_workload(workload), m_run(run), m_work(work), m_rates(ratesToTry(workload, run, mostRounds)),
      m_striped(m_rates.size() * StripingId::orders)
{
    m_usableRates = rateCount();
    const double share = std::clamp(tuning::nodesInOneLongRun / workload.nodeCount(), 0.25, 1.0);
    while (m_usableRates > 1 && exceeds(m_usableRates - 1, share * tuning::mostStripesInRun)) {
        --m_usableRates;
    }
}

bool Stripings::exceeds(int rate, double stripes) const
{
    return roundsAt(rate) * m_run.nodes.size() > stripes && m_workload.settings.allows(Technique::FewCommands) &&
           m_workload.hasNoWindow(m_run.nodes);
}

double Stripings::roundsAt(int rate) const
{
    return m_rates[rate] > 0 ? m_workload.nodes[m_run.nodes.end - 1].height() / m_rates[rate] : 1;
}

int Stripings::rateFor(double rounds) const
{
    const int height = m_workload.nodes[m_run.nodes.end - 1].height();
    int rate = 0;
    while (rate + 1 < rateCount() && m_rates[rate] * rounds > height) {
        ++rate;
    }
    return rate;
}

const StripedRun* Stripings::find(StripingId id) const
{
    const Striping striping = {m_rates[id.rate], (id.order & StripingId::bottomUp) != 0,
                               (id.order & StripingId::lastNodeFirst) != 0};
    const SearchSettings& settings = m_workload.settings;
    // The direction, too, matters only to an overlay.
    if ((striping.rowsPerRound == 0 && id.order > 0) ||
        (striping.bottomUp && !(settings.allows(Technique::Overlay) && settings.allows(Technique::BottomUp))) ||
        (striping.lastNodeFirst && !(m_run.nodes.size() > 2 && settings.allows(Technique::Pipelining)))) {
        return nullptr;
    }
    if (id.order > 0 && exceeds(id.rate, tuning::mostStripesInOtherOrders)) {
        return nullptr;
    }
    bool isNew = false;
    const StripedRun& striped = m_striped[id.index()].get([&] {
        isNew = true;
        return StripedRun(m_workload, m_run, striping);
    });
    m_work.stripes += isNew ? striped.stripeCount() : 0;
    return striped.honoursPins() ? &striped : nullptr;
}

} // namespace weir::schedule
