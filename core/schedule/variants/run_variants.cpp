// Thinner stripes need less room and cost more, so the cheapest variant for a room is sought from the coarsest rate on.
// A rate is costed only if its tensors fit, and the walk ends at the first that could not win even with all the room
// that it wants. Other directions and orders of issue cost much the same, and are looked at only if nothing else fits;
// but the last node is tried first too where kernels would spend long waiting for the ones before them.

#include "schedule/variants/run_variants.h"

#include "schedule/tuning.h"
#include "schedule/variants/run_cost.h"

#include <algorithm>
#include <numeric>

namespace weir::schedule {
namespace {

constexpr Bytes noSuchStriping = Bytes{1} << 56;

/// The least room for which other orders are worth a look, if the usual one needs these bytes.
Bytes roomThatComesClose(Bytes tensorBytes)
{
    return tensorBytes - tensorBytes / tuning::otherOrderDivisor;
}

/// Weights are live from a node's first stripe to its last.
Bytes peakWithWeights(const Variant& variant, const std::vector<Bytes>& liveBytes, Bytes weightBytes)
{
    const std::vector<Range>& nodeSteps = variant.striped->nodeSteps();
    Range withAllWeights = {0, static_cast<int>(liveBytes.size())};
    for (int index = 0; index < std::ssize(nodeSteps); ++index) {
        if (variant.node(index).weightBuffers > 0) {
            withAllWeights = withAllWeights.intersection(nodeSteps[index]);
        }
    }
    Bytes beside = 0;
    for (int step = withAllWeights.begin; step < withAllWeights.end; ++step) {
        beside = std::max(beside, liveBytes[step]);
    }
    return std::max(variant.liveTensorBytes, beside + weightBytes);
}

/// What the other order of issue could save, if that is worth a look.
Cycles avoidableStalls(const Variant& variant)
{
    Cycles stalls = 0;
    for (int index = 0; index < std::ssize(variant.striped->counts()); ++index) {
        const npu::KernelPlan* plan = variant.node(index).plan;
        stalls += plan != nullptr ? producerStalls(variant.striped->counts()[index], plan->cost) : 0;
    }
    return variant.striped->counts().size() > 2 && stalls > tuning::stallsWorthOtherOrder * variant.cost ? stalls : 0;
}

} // namespace

RunVariants::RunVariants(const Workload& workload, const NodeCosts& costs, const Run& run, const Stripings& stripings,
                         SpillMask spills, SearchWork& work)
    : m_workload(workload), m_costs(costs), m_run(run), m_stripings(stripings), m_work(work), m_mask(spills),
      m_spills(spillsOf(workload, run, spills)),
      m_entries(static_cast<std::size_t>(stripings.rateCount()) * StripingId::orders)
{
    for (std::size_t buffer = 0; buffer < m_spills.size(); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        m_canOverlay |= !m_spills[buffer] && run.isAtAnEnd(storage);
    }
}

Bytes RunVariants::tensorBytes(StripingId id) const
{
    std::atomic<Bytes>& bytes = m_entries[id.index()].tensorBytes;
    if (bytes < 0) {
        const bool isWorthIt = m_canOverlay || (id.order & StripingId::bottomUp) == 0;
        const StripedRun* striped = isWorthIt ? m_stripings.find(id) : nullptr;
        bytes = striped != nullptr ? std::ranges::max(striped->liveBytes(m_mask)) : noSuchStriping;
    }
    return bytes;
}

const std::vector<Variant>& RunVariants::variantsOf(StripingId id) const
{
    const auto make = [&] {
        const StripedRun* striped = m_stripings.find(id);
        return striped != nullptr ? cost(*striped) : Costed();
    };
    return m_entries[id.index()].costed.get(make).variants;
}

RunVariants::Costed RunVariants::cost(const StripedRun& striped) const
{
    auto [choices, runCosts] = costCandidate(m_workload, m_costs, {m_run, striped, m_spills});
    m_work.variants += std::ssize(runCosts);
    std::ranges::stable_sort(runCosts, {}, &RunCost::cost);

    const std::vector<Bytes> liveBytes = striped.liveBytes(m_mask);
    const Bytes peakWithout = std::ranges::max(liveBytes);
    Bytes bufferBytes = 0;
    for (std::size_t buffer = 0; buffer < m_spills.size(); ++buffer) {
        bufferBytes += m_spills[buffer] ? 0 : striped.sizes()[buffer];
    }
    const Striping& striping = striped.striping();
    const double stripingCharge = striping.rowsPerRound > 0 ? 1 + tuning::stripingTieBreakPercent / 100 : 1;
    const double weightShare = m_run.nodes.size() == 1 ? tuning::weightsSureToBeNeeded : 1;
    Costed costed = {std::move(choices)};
    for (const RunCost& runCost : runCosts) {
        Variant variant = {.striped = &striped,
                           .choices = &costed.choices[runCost.firstChoice],
                           .secondChoices = runCost.secondChoices,
                           .liveTensorBytes = peakWithout,
                           .cost = runCost.cost * stripingCharge + (striping.bottomUp ? tuning::bottomUpTieBreak : 0),
                           .latePenalty = runCost.latePenalty,
                           .spareBytesWanted = runCost.spareBytesWanted,
                           .heldBytes = bufferBytes + runCost.weightBytes};
        variant.liveBytes = peakWithWeights(variant, liveBytes,
                                            static_cast<Bytes>(weightShare * static_cast<double>(runCost.weightBytes)));
        if (costed.variants.empty() || variant.liveBytes < costed.variants.back().liveBytes) {
            costed.variants.push_back(variant);
        }
    }
    return costed;
}

bool RunVariants::comesClose(int rate, Bytes room) const
{
    // A pin may rule out the usual order alone.
    if (tensorBytes({rate}) == noSuchStriping) {
        return true;
    }
    // Without an overlay, the other order of issue only keeps more rows.
    return (m_canOverlay || !m_workload.hasCache() ? roomThatComesClose(tensorBytes({rate})) : tensorBytes({rate})) <=
           room;
}

void RunVariants::improve(Option& best, StripingId id, Bytes room) const
{
    for (const Variant& variant : variantsOf(id)) {
        if (variant.cost >= best.cost) {
            break;
        }
        if (const Cycles cost = variant.costWithin(room); variant.liveBytes <= room && cost < best.cost) {
            best = {cost, &variant};
        }
    }
}

/// Live bytes fall with the rounds as a + b / rounds does, and two rates tell both terms.
Bytes RunVariants::leastBytesBeyond(int rate, int firstRate) const
{
    if (rate == firstRate || m_stripings.roundsAt(rate - 1) < tuning::roundsToExtrapolateFrom ||
        tensorBytes({rate}) == noSuchStriping || tensorBytes({rate - 1}) <= tensorBytes({rate})) {
        return 0;
    }
    const double growth = m_stripings.roundsAt(rate) / m_stripings.roundsAt(rate - 1) - 1;
    const double toSave = static_cast<double>(tensorBytes({rate - 1}) - tensorBytes({rate})) / growth;
    const double least = static_cast<double>(tensorBytes({rate})) - tuning::extrapolationMargin * toSave;
    return roomThatComesClose(static_cast<Bytes>(std::max(least, 0.0)));
}

Option RunVariants::cheapest(Bytes room, int firstRate) const
{
    Option best;
    for (int rate = firstRate; rate < m_stripings.usableRateCount(); ++rate) {
        if (tensorBytes({rate}) <= room) {
            improve(best, {rate}, room);
            const Variant& front = variantsOf({rate}).front();
            const Cycles stalls = avoidableStalls(front);
            if (const StripingId pipelined = {rate, StripingId::lastNodeFirst};
                stalls > 0 && front.cost - stalls < best.cost && tensorBytes(pipelined) <= room) {
                improve(best, pipelined, room);
            }
            if ((front.cost - stalls) * tuning::costOfNextRate >= best.cost) {
                break;
            }
        } else if (leastBytesBeyond(rate, firstRate) > room) {
            return best;
        }
    }
    for (int rate = firstRate; rate < m_stripings.usableRateCount() && best.variant == nullptr; ++rate) {
        for (int order = 1; order < StripingId::orders && comesClose(rate, room); ++order) {
            if (tensorBytes({rate, order}) <= room) {
                improve(best, {rate, order}, room);
            }
        }
    }
    return best;
}

Bytes RunVariants::roomNeeded(Bytes room, int firstRate) const
{
    Bytes least = noSuchStriping;
    for (int rate = firstRate; rate < m_stripings.rateCount() && least > room; ++rate) {
        least = std::min(least, tensorBytes({rate}));
        if (const Bytes beyond = leastBytesBeyond(rate, firstRate); least > room && beyond > room) {
            return std::min(least, beyond);
        }
    }
    for (int rate = m_stripings.rateCount() - 1; rate >= firstRate && least > room; --rate) {
        if (!comesClose(rate, room)) {
            least = std::min(least, roomThatComesClose(tensorBytes({rate})));
            continue;
        }
        for (int order = 1; order < StripingId::orders; ++order) {
            least = std::min(least, tensorBytes({rate, order}));
        }
    }
    return least;
}

} // namespace weir::schedule
