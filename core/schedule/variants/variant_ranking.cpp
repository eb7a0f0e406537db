#include "schedule/variants/variant_ranking.h"

#include "schedule/tuning.h"

namespace weir::schedule {

VariantRanking::VariantRanking(const RunVariants& variants, Bytes room, int firstRate, Option cheapest)
    : m_variants(variants), m_room(room), m_ranked{cheapest}
{
    m_pending.push({{0}, {firstRate}});
}

Option VariantRanking::at(std::size_t rank)
{
    while (rank >= m_ranked.size() && !m_pending.empty()) {
        const Pending pending = m_pending.top();
        m_pending.pop();
        if (pending.option.variant == nullptr) {
            expand(pending.id, pending.option.cost);
        } else {
            listIfSmaller(pending);
        }
    }
    return rank < m_ranked.size() ? m_ranked[rank] : Option();
}

void VariantRanking::expand(StripingId id, Cycles leastCost)
{
    Cycles nextRateCost = leastCost;
    Cycles otherOrderCost = std::numeric_limits<Cycles>::infinity();
    if (m_variants.tensorBytes(id) <= m_room) {
        const std::vector<Variant>& variants = m_variants.variantsOf(id);
        nextRateCost = variants.front().cost * tuning::costOfNextRate;
        for (const Variant& variant : variants) {
            if (variant.liveBytes <= m_room) {
                m_pending.push({{variant.costWithin(m_room), &variant}, id});
                otherOrderCost = std::min(otherOrderCost, variant.costWithin(m_room));
            }
        }
    } else {
        otherOrderCost = std::max(leastCost, m_ranked.front().cost * tuning::costOfOtherIssueOrder);
    }
    if (id.order > 0) {
        return;
    }
    if (id.rate + 1 < m_variants.stripings().usableRateCount()) {
        m_pending.push({{nextRateCost}, {id.rate + 1}});
    }
    for (int order = 1; order < StripingId::orders && m_variants.comesClose(id.rate, m_room); ++order) {
        m_pending.push({{otherOrderCost * (order >= StripingId::lastNodeFirst ? tuning::costOfOtherIssueOrder : 1)},
                        {id.rate, order}});
    }
}

/// One that is hardly smaller than another that failed would fail too. Each failure asks for a larger step.
void VariantRanking::listIfSmaller(const Pending& pending)
{
    const Variant& variant = *pending.option.variant;
    Listed& listed = m_listed[pending.id.order];
    const bool isWhole = variant.striped->striping().rowsPerRound == 0;
    const bool isSmallest = &variant == &m_variants.variantsOf(pending.id).back() &&
                            (isWhole || pending.id.rate + 1 == m_variants.stripings().usableRateCount());
    constexpr int mostDoublings = 6;
    const Bytes step = isSmallest ? 0 : (m_room / tuning::retryStepDivisor) << std::min(listed.count, mostDoublings);
    if (variant.liveBytes >= listed.liveBytes - step && variant.heldBytes >= listed.heldBytes - step) {
        return;
    }
    listed = {listed.count + 1, variant.liveBytes, variant.heldBytes};
    if (&variant != m_ranked.front().variant) {
        m_ranked.push_back(pending.option);
    }
}

} // namespace weir::schedule
