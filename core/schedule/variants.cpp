#include "schedule/variants.h"

#include "schedule/costing.h"

#include <numeric>
#include <utility>

namespace weir::schedule {
namespace {

std::vector<Striping> stripingsOf(const Workload& workload, const Run& run)
{
    const Settings& settings = workload.settings;
    const bool isLone = run.nodes.size() == 1;
    std::vector<Striping> stripings;
    if (isLone) {
        stripings.emplace_back();
    }
    // Stripes of a lone node, and their direction, serve only to lay its output over its input.
    const bool overlays = settings.allows(Technique::Overlay);
    if (isLone && !overlays && workload.nodes[run.nodes.begin].pinnedRows == 0) {
        return stripings;
    }
    for (const double pace : paceOptions(workload, run)) {
        for (const bool bottomUp : {false, true}) {
            for (const bool lastNodeFirst : {false, true}) {
                if ((!bottomUp || (overlays && settings.allows(Technique::BottomUp))) &&
                    (!lastNodeFirst || (run.nodes.size() > 2 && settings.allows(Technique::Pipelining)))) {
                    stripings.push_back({pace, bottomUp, lastNodeFirst});
                }
            }
        }
    }
    return stripings;
}

bool honoursPins(const Workload& workload, const Run& run, const std::vector<StripeCount>& counts)
{
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const int rows = workload.nodes[position].pinnedRows;
        if (rows > 0 && counts[position - run.nodes.begin].tallest != rows) {
            return false;
        }
    }
    return true;
}

/// Weights are live from a node's first stripe to its last.
Bytes peakWithWeights(const Liveness& liveness, const std::vector<Bytes>& liveBytes, const Costing& costing)
{
    Range withAllWeights = {0, static_cast<int>(liveBytes.size())};
    for (std::size_t index = 0; index < costing.nodes.size(); ++index) {
        if (costing.nodes[index].weightBuffers > 0) {
            withAllWeights = withAllWeights.intersection(liveness.nodeSteps()[index]);
        }
    }
    Bytes peak = costing.weightBytes;
    for (int step = 0; step < static_cast<int>(liveBytes.size()); ++step) {
        peak = std::max(peak, liveBytes[step] + (withAllWeights.contains(step) ? costing.weightBytes : 0));
    }
    return peak;
}

/// Variants that differ in direction or issue order place differently, so neither rules the other out.
void keepUndominated(std::vector<Variant>& variants)
{
    std::stable_sort(variants.begin(), variants.end(),
                     [](const Variant& a, const Variant& b) { return a.cost < b.cost; });
    std::map<std::array<bool, 3>, Bytes> smallest;
    std::erase_if(variants, [&](const Variant& variant) {
        const Striping& striping = variant.pattern->striping();
        const auto [entry, isFirst] = smallest.try_emplace(
            {striping.rowsPerRound > 0, striping.bottomUp, striping.lastNodeFirst}, variant.liveBytes);
        return !isFirst &&
               std::exchange(entry->second, std::min(entry->second, variant.liveBytes)) <= variant.liveBytes;
    });
}

} // namespace

const Pattern::Detail& Pattern::detail() const
{
    std::call_once(m_once, [&] {
        std::vector<Stripe> stripes = expand(m_workload, m_run, m_striping);
        Liveness liveness(m_workload, m_run, stripes);
        allocate::Gaps gaps = liveness.gaps();
        std::vector<Liveness::Occupancy> outline = liveness.outline();
        m_detail.emplace(std::move(stripes), std::move(liveness), std::move(gaps), std::move(outline));
    });
    return *m_detail;
}

std::vector<std::vector<Variant>> proposeVariants(const Workload& workload, const NodeCosts& costs, const Run& run,
                                                  const std::vector<Spills>& spills, const Task& task)
{
    std::vector<std::vector<Variant>> variants(spills.size());
    for (const Striping& striping : stripingsOf(workload, run)) {
        task.checkpoint();
        const std::vector<Stripe> stripes = expand(workload, run, striping);
        const std::vector<StripeCount> counts = countStripes(workload, run, stripes);
        if (!honoursPins(workload, run, counts)) {
            continue;
        }
        const Liveness liveness(workload, run, stripes);
        const auto pattern = std::make_shared<const Pattern>(workload, run, striping);
        for (std::size_t choice = 0; choice < spills.size(); ++choice) {
            Spills inSram = spills[choice];
            inSram.flip();
            const std::vector<Bytes> liveBytes = liveness.liveBytes(inSram);
            const Bytes bufferBytes =
                std::inner_product(inSram.begin(), inSram.end(), liveness.sizes().begin(), Bytes{0});
            for (Costing& costing : costCandidate(workload, costs, {run, counts, liveness.slots(), spills[choice]})) {
                const Bytes peak = peakWithWeights(liveness, liveBytes, costing);
                // Where estimates are too close to tell, people expect whole layers, and then stripes from the top.
                const Cycles tieBreak =
                    (striping.rowsPerRound > 0 ? costing.cost / 100 : 0) + (striping.bottomUp ? 1 : 0);
                variants[choice].push_back({pattern, std::move(costing.nodes), peak, costing.cost + tieBreak,
                                            costing.latePenalty, costing.spareBytesWanted,
                                            bufferBytes + costing.weightBytes});
            }
        }
    }
    for (std::vector<Variant>& list : variants) {
        keepUndominated(list);
    }
    return variants;
}

} // namespace weir::schedule
