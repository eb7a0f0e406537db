#include "schedule/occupancy.h"

namespace weir::schedule {

Occupancy::Occupancy(const Workload& workload, const Route& route, const Encodings& encodings, Bytes limit)
    : m_limit(limit), m_setAside(workload.nodes.size())
{
    int firstStep = 0;
    for (const Leg& leg : route.legs) {
        const Run& run = *leg.edge->run;
        const Pattern::Detail& detail = leg.variant->pattern->detail();
        const auto ticksOf = [&](Range steps) {
            return Interval<Tick>{(firstStep + steps.begin) * ticksPerStep, (firstStep + steps.end) * ticksPerStep};
        };
        const Range allSteps = {0, static_cast<int>(detail.stripes.size())};
        std::vector<Claim>& claims = m_claims.emplace_back();
        claims.reserve(detail.outline.size() + leg.residents.size() + run.nodes.size());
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
                claims.push_back({ticksOf(detail.nodeSteps[index]), m_setAside[node], node});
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
    if (countLoads) {
        for (const Claim& load : m_loads) {
            if (load.ticks.overlaps(ticks)) {
                holes.take(load.bytes);
            }
        }
    }
    const Range legs = legsOf(ticks);
    for (int leg = legs.begin; leg < legs.end && !holes.empty(); ++leg) {
        for (const Claim& claim : m_claims[leg]) {
            if (claim.ticks.overlaps(ticks) && (claim.forNode < 0 || !isReleased(claim.forNode))) {
                holes.take(claim.bytes);
            }
        }
    }
    return holes;
}

void Occupancy::forgetBefore(Tick tick)
{
    std::erase_if(m_loads, [&](const Claim& load) { return load.ticks.end <= tick; });
}

bool Occupancy::loadEndsAt(Tick tick, Bytes address) const
{
    return std::any_of(m_loads.begin(), m_loads.end(),
                       [&](const Claim& load) { return load.bytes.end == address && load.ticks.contains(tick); });
}

} // namespace weir::schedule
