#include "schedule/variants.h"

#include "schedule/costing.h"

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
Bytes peakWithWeights(const Liveness& liveness, std::span<const Bytes> liveBytes, Bytes peakWithout,
                      const Costing& costing)
{
    Range withAllWeights = {0, static_cast<int>(liveBytes.size())};
    for (std::size_t index = 0; index < costing.nodes.size(); ++index) {
        if (costing.nodes[index].weightBuffers > 0) {
            withAllWeights = withAllWeights.intersection(liveness.nodeSteps()[index]);
        }
    }
    Bytes beside = 0;
    for (int step = withAllWeights.begin; step < withAllWeights.end; ++step) {
        beside = std::max(beside, liveBytes[step]);
    }
    return std::max(peakWithout, beside + costing.weightBytes);
}

/// The variants that no like one beats on both bytes and cost. Those that differ in direction or issue order place
/// differently, so neither rules the other out.
class Contenders {
public:
    [[nodiscard]] bool beat(const Variant& variant) const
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
        const Striping& striping = variant.pattern->striping();
        return striping.rowsPerRound > 0 ? 1 + (striping.bottomUp ? 2 : 0) + (striping.lastNodeFirst ? 1 : 0) : 0;
    }

    std::array<std::vector<Variant>, 5> m_kinds;
};

void offerVariants(const std::shared_ptr<const Pattern>& pattern, const Liveness& liveness, const Spills& spills,
                   const std::vector<Costing>& costings, Contenders& contenders)
{
    const Striping& striping = pattern->striping();
    Spills inSram = spills;
    inSram.flip();
    const std::vector<Bytes> liveBytes = liveness.liveBytes(inSram);
    const Bytes peakWithout = std::ranges::max(liveBytes);
    const Bytes bufferBytes = std::inner_product(inSram.begin(), inSram.end(), liveness.sizes().begin(), Bytes{0});
    for (const Costing& costing : costings) {
        // Where estimates are too close to tell, people expect whole layers, and then stripes from the top.
        const Cycles tieBreak = (striping.rowsPerRound > 0 ? costing.cost / 100 : 0) + (striping.bottomUp ? 1 : 0);
        Variant variant = {.pattern = pattern,
                           .liveBytes = peakWithout,
                           .liveTensorBytes = peakWithout,
                           .cost = costing.cost + tieBreak,
                           .latePenalty = costing.latePenalty,
                           .spareBytesWanted = costing.spareBytesWanted,
                           .heldBytes = bufferBytes + costing.weightBytes};
        if (contenders.beat(variant)) {
            continue;
        }
        variant.liveBytes = peakWithWeights(liveness, liveBytes, peakWithout, costing);
        if (!contenders.beat(variant)) {
            variant.nodes = costing.nodes;
            contenders.add(std::move(variant));
        }
    }
}

/// The costings of one way to cut the rows, for each choice of spills.
struct CostedCut {
    std::vector<StripeCount> counts;
    std::vector<int> slots;
    std::vector<std::vector<Costing>> costings;
};

} // namespace

const Pattern::Detail& Pattern::detail() const
{
    std::call_once(m_once, [&] {
        std::vector<Stripe> stripes = expand(m_workload, m_run, m_striping);
        const Liveness liveness(m_workload, m_run, stripes);
        m_detail = {std::move(stripes),   liveness.slots(), liveness.sizes(),
                    liveness.nodeSteps(), liveness.gaps(),  liveness.outline()};
    });
    return *m_detail;
}

std::vector<std::vector<Variant>> proposeVariants(const Workload& workload, const NodeCosts& costs, const Run& run,
                                                  const std::vector<Spills>& spills, const Task& task)
{
    std::vector<Contenders> contenders(spills.size());
    Expander expander(workload, run);
    // Stripes from the bottom mostly cost what those from the top did.
    std::array<CostedCut, 2> byIssueOrder;
    for (const Striping& striping : stripingsOf(workload, run)) {
        task.checkpoint();
        const std::vector<Stripe> stripes = expander.expand(striping);
        const std::vector<StripeCount> counts = countStripes(workload, run, stripes);
        if (!honoursPins(workload, run, counts)) {
            continue;
        }
        const Liveness liveness(workload, run, stripes);
        CostedCut& cut = byIssueOrder[striping.lastNodeFirst ? 1 : 0];
        if (cut.counts != counts || cut.slots != liveness.slots()) {
            cut = {counts, liveness.slots()};
            for (const Spills& choice : spills) {
                cut.costings.push_back(costCandidate(workload, costs, {run, counts, liveness.slots(), choice}));
            }
        }
        const auto pattern = std::make_shared<const Pattern>(workload, run, striping);
        for (std::size_t choice = 0; choice < spills.size(); ++choice) {
            offerVariants(pattern, liveness, spills[choice], cut.costings[choice], contenders[choice]);
        }
    }
    std::vector<std::vector<Variant>> variants;
    std::ranges::transform(contenders, std::back_inserter(variants), &Contenders::takeCheapestFirst);
    return variants;
}

} // namespace weir::schedule
