#include "schedule/occupancy.h"

namespace weir::schedule {

Occupancy::Occupancy(const Workload& workload, const Route& route, const Encodings& encodings, Bytes limit)
    : m_limit(limit), m_setAside(workload.nodes.size())
{
    constexpr std::size_t usualLoads = 4;
    int firstStep = 0;
    for (const Leg& leg : route.legs) {
        const Run& run = *leg.edge->run;
        const Pattern::Detail& detail = leg.variant->pattern->detail();
        const auto ticksOf = [&](Range steps) {
            return Interval<Tick>{(firstStep + steps.begin) * ticksPerStep, (firstStep + steps.end) * ticksPerStep};
        };
        const Range allSteps = {0, static_cast<int>(detail.stripes.size())};
        std::vector<Claim>& claims = m_claims.emplace_back();
        claims.reserve(detail.outline.size() + leg.residents.size() + run.nodes.size() + usualLoads);
        for (const Liveness::Occupancy& piece : detail.outline) {
            if (const std::optional<Bytes> base = leg.addresses[piece.buffer]) {
                claims.push_back({ticksOf(piece.steps), {*base + piece.bytes.begin, *base + piece.bytes.end}});
            }
        }
        for (const auto& [storage, address] : leg.residents) {
            if (run.indexOfBuffer(storage) < 0) {
                claims.push_back({ticksOf(allSteps), {address, address + workload.storages[storage].bytes}});
            }
        }
        for (int index = 0; index < run.nodes.size(); ++index) {
            if (const std::optional<Bytes> base = leg.addresses[run.buffers.size() + index]) {
                const int node = run.nodes.begin + index;
                m_setAside[node] = {*base, *base + encodings.bufferBytes(node, leg.variant->nodes[index])};
                claims.push_back({ticksOf(detail.liveness.nodeSteps()[index]), m_setAside[node], node});
            }
        }
        m_legEnds.push_back(ticksOf(allSteps).end);
        firstStep += allSteps.end;
    }
}

Range Occupancy::legsOf(Interval<Tick> ticks) const
{
    const auto legAt = [&](Tick tick) {
        return static_cast<int>(std::upper_bound(m_legEnds.begin(), m_legEnds.end(), tick) - m_legEnds.begin());
    };
    return {legAt(ticks.begin), legAt(ticks.end - 1) + 1};
}

allocate::Holes Occupancy::holes(Interval<Tick> ticks, Bytes least, const std::function<bool(int)>& isReleased,
                                 bool countLoads) const
{
    allocate::Holes holes(m_limit, least);
    const Range legs = legsOf(ticks);
    for (int leg = legs.begin; leg < legs.end && !holes.empty(); ++leg) {
        for (const Claim& claim : m_claims[leg]) {
            // A load is listed in every leg that it spans, and need be taken only once.
            const bool isNew = leg == legs.begin || claim.ticks.begin >= m_legEnds[leg - 1];
            if (claim.ticks.overlaps(ticks) &&
                (claim.isLoad ? countLoads && isNew : claim.forNode < 0 || !isReleased(claim.forNode))) {
                holes.take(claim.bytes);
            }
        }
    }
    return holes;
}

void Occupancy::addLoad(Interval<Tick> ticks, ByteRange bytes)
{
    const Range legs = legsOf(ticks);
    for (int leg = legs.begin; leg < legs.end; ++leg) {
        m_claims[leg].push_back({.ticks = ticks, .bytes = bytes, .isLoad = true});
    }
}

bool Occupancy::loadEndsAt(Tick tick, Bytes address) const
{
    const std::vector<Claim>& claims = m_claims[legsOf({tick, tick + 1}).begin];
    return std::any_of(claims.begin(), claims.end(), [&](const Claim& claim) {
        return claim.isLoad && claim.bytes.end == address && claim.ticks.contains(tick);
    });
}

} // namespace weir::schedule
