// A run's variants are enumerated: every rate, direction and order of issue, under each choice of spills, with ever
// more of its weights buffered. Each gets its cost from run_cost and its peak of live bytes from liveness. Only those
// are kept that no like one beats on both.

#include "schedule/variants/variants.h"

#include "schedule/tuning.h"
#include "schedule/variants/run_cost.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace weir::schedule {
namespace {

std::vector<Striping> stripingsOf(const Workload& workload, const Run& run)
{
    const SearchSettings& settings = workload.settings;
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
    for (const double rate : rateOptions(workload, run)) {
        for (const bool bottomUp : {false, true}) {
            for (const bool lastNodeFirst : {false, true}) {
                if ((!bottomUp || (overlays && settings.allows(Technique::BottomUp))) &&
                    (!lastNodeFirst || (run.nodes.size() > 2 && settings.allows(Technique::Pipelining)))) {
                    stripings.push_back({rate, bottomUp, lastNodeFirst});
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
Bytes peakWithWeights(const Liveness& liveness, std::span<const Bytes> liveBytes, Bytes peakWithout,
                      const RunCost& runCost)
{
    Range withAllWeights = {0, static_cast<int>(liveBytes.size())};
    for (std::size_t index = 0; index < runCost.nodes.size(); ++index) {
        if (runCost.nodes[index].weightBuffers > 0) {
            withAllWeights = withAllWeights.intersection(liveness.nodeSteps()[index]);
        }
    }
    Bytes beside = 0;
    for (int step = withAllWeights.begin; step < withAllWeights.end; ++step) {
        beside = std::max(beside, liveBytes[step]);
    }
    return std::max(peakWithout, beside + runCost.weightBytes);
}

/// The variants that no like one beats on both bytes and cost. Those that differ in direction or issue order place
/// differently, so neither rules the other out.
class ParetoSet {
public:
    [[nodiscard]] bool dominates(const Variant& variant) const
    {
        return std::ranges::any_of(m_kinds[kindOf(variant)],
                                   [&](const Variant& other) { return beats(other, variant); });
    }

    void add(Variant variant)
    {
        std::vector<Variant>& like = m_kinds[kindOf(variant)];
        std::erase_if(like, [&](const Variant& other) { return beats(variant, other); });
        like.push_back(std::move(variant));
    }

    [[nodiscard]] std::vector<Variant> takeCheapestFirst()
    {
        std::vector<Variant> all;
        for (std::vector<Variant>& like : m_kinds) {
            std::ranges::move(like, std::back_inserter(all));
        }
        std::ranges::stable_sort(all, {}, &Variant::cost);
        return all;
    }

private:
    static bool beats(const Variant& one, const Variant& other)
    {
        return one.liveBytes <= other.liveBytes && one.cost <= other.cost;
    }

    static int kindOf(const Variant& variant)
    {
        const Striping& striping = variant.striped->striping();
        return striping.rowsPerRound > 0 ? 1 + (striping.bottomUp ? 2 : 0) + (striping.lastNodeFirst ? 1 : 0) : 0;
    }

    std::array<std::vector<Variant>, 5> m_kinds;
};

void offerVariants(const std::shared_ptr<const StripedRun>& striped, const Liveness& liveness, const Spills& spills,
                   const std::vector<RunCost>& runCosts, ParetoSet& kept)
{
    const Striping& striping = striped->striping();
    Spills inSram = spills;
    inSram.flip();
    const std::vector<Bytes> liveBytes = liveness.liveBytes(inSram);
    const Bytes peakWithout = std::ranges::max(liveBytes);
    const Bytes bufferBytes = std::inner_product(inSram.begin(), inSram.end(), liveness.sizes().begin(), Bytes{0});
    for (const RunCost& runCost : runCosts) {
        const Cycles tieBreak = (striping.rowsPerRound > 0 ? runCost.cost * tuning::stripingTieBreakPercent / 100 : 0) +
                                (striping.bottomUp ? tuning::bottomUpTieBreak : 0);
        Variant variant = {.striped = striped,
                           .liveBytes = peakWithout,
                           .liveTensorBytes = peakWithout,
                           .cost = runCost.cost + tieBreak,
                           .latePenalty = runCost.latePenalty,
                           .spareBytesWanted = runCost.spareBytesWanted,
                           .heldBytes = bufferBytes + runCost.weightBytes};
        if (kept.dominates(variant)) {
            continue;
        }
        variant.liveBytes = peakWithWeights(liveness, liveBytes, peakWithout, runCost);
        if (!kept.dominates(variant)) {
            variant.nodes = runCost.nodes;
            kept.add(std::move(variant));
        }
    }
}

/// The costs of one way to cut the rows, for each choice of spills.
struct CostedStriping {
    std::vector<StripeCount> counts;
    std::vector<int> slots;
    std::vector<std::vector<RunCost>> runCosts;
};

} // namespace

const StripedRun::Detail& StripedRun::detail() const
{
    std::call_once(m_once, [&] {
        std::vector<Stripe> stripes = stripesOf(m_workload, m_run, m_striping);
        const Liveness liveness(m_workload, m_run, stripes);
        m_detail = {std::move(stripes),   liveness.slots(), liveness.sizes(),
                    liveness.nodeSteps(), liveness.gaps(),  liveness.outline()};
    });
    return *m_detail;
}

std::vector<std::vector<Variant>> proposeVariants(const Workload& workload, const NodeCosts& costs, const Run& run,
                                                  const std::vector<Spills>& spills, const Task& task)
{
    std::vector<ParetoSet> kept(spills.size());
    StripeCutter cutter(workload, run);
    // Stripes from the bottom mostly cost what those from the top did.
    std::array<CostedStriping, 2> byIssueOrder;
    for (const Striping& striping : stripingsOf(workload, run)) {
        task.checkpoint();
        const std::vector<Stripe> stripes = cutter.stripesOf(striping);
        const std::vector<StripeCount> counts = countStripes(workload, run, stripes);
        if (!honoursPins(workload, run, counts)) {
            continue;
        }
        const Liveness liveness(workload, run, stripes);
        CostedStriping& cut = byIssueOrder[striping.lastNodeFirst ? 1 : 0];
        if (cut.counts != counts || cut.slots != liveness.slots()) {
            cut = {counts, liveness.slots()};
            for (const Spills& choice : spills) {
                cut.runCosts.push_back(costCandidate(workload, costs, {run, counts, liveness.slots(), choice}));
            }
        }
        const auto striped = std::make_shared<const StripedRun>(workload, run, striping);
        for (std::size_t choice = 0; choice < spills.size(); ++choice) {
            offerVariants(striped, liveness, spills[choice], cut.runCosts[choice], kept[choice]);
        }
    }
    std::vector<std::vector<Variant>> variants;
    std::ranges::transform(kept, std::back_inserter(variants), &ParetoSet::takeCheapestFirst);
    return variants;
}

} // namespace weir::schedule
