#include "schedule/loads/sram_occupancy.h"

namespace weir::schedule {

SramOccupancy::SramOccupancy(const Workload& workload, const PlacedPath& path, Bytes limit)
    : m_limit(limit), m_setAside(workload.nodes.size())
{
    int firstStep = 0;
    for (const PlacedRun& placed : path.runs) {
        const Run& run = *placed.run;
        const StripedRun::Detail& detail = placed.variant->striped->detail();
        const auto ticksOf = [&](Range steps) {
            return Interval<Tick>{(firstStep + steps.begin) * ticksPerStep, (firstStep + steps.end) * ticksPerStep};
        };
        const Range allSteps = {0, static_cast<int>(detail.stripes.size())};
        std::vector<Claim>& claims = m_claims.emplace_back();
        claims.reserve(detail.outline.size() + placed.residents.size() + run.nodes.size());
        for (const Liveness::Rectangle& piece : detail.outline) {
            if (const std::optional<Bytes> base = placed.addresses[piece.buffer]) {
                claims.push_back({ticksOf(piece.steps), {*base + piece.bytes.begin, *base + piece.bytes.end}});
            }
        }
        for (const auto& [storage, address] : placed.residents) {
            if (run.indexOfBuffer(storage) < 0) {
                const ByteRange live = workload.storages[storage].liveBefore(run.nodes.end);
                claims.push_back({ticksOf(allSteps), {address + live.begin, address + live.end}});
            }
        }
        for (int index = 0; index < run.nodes.size(); ++index) {
            if (const std::optional<Bytes> base = placed.addresses[run.buffers.size() + index]) {
                const int node = run.nodes.begin + index;
                m_setAside[node] = {*base, *base + placed.weightBytes[index]};
                claims.push_back({ticksOf(placed.variant->striped->nodeSteps()[index]), m_setAside[node], node});
            }
        }
        m_runEnds.push_back(ticksOf(allSteps).end);
        firstStep += allSteps.end;
    }
}

Range SramOccupancy::runsOf(Interval<Tick> ticks) const
{
    const auto runAt = [&](Tick tick) {
        return static_cast<int>(std::upper_bound(m_runEnds.begin(), m_runEnds.end(), tick) - m_runEnds.begin());
    };
    return {runAt(ticks.begin), runAt(ticks.end - 1) + 1};
}

allocate::Holes SramOccupancy::holes(Interval<Tick> ticks, Bytes least, const std::function<bool(int)>& isReleased,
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
    const Range runs = runsOf(ticks);
    for (int run = runs.begin; run < runs.end && !holes.empty(); ++run) {
        for (const Claim& claim : m_claims[run]) {
            if (claim.ticks.overlaps(ticks) && (claim.forNode < 0 || !isReleased(claim.forNode))) {
                holes.take(claim.bytes);
            }
        }
    }
    return holes;
}

void SramOccupancy::forgetBefore(Tick tick)
{
    std::erase_if(m_loads, [&](const Claim& load) { return load.ticks.end <= tick; });
}

bool SramOccupancy::loadEndsAt(Tick tick, Bytes address) const
{
    return std::any_of(m_loads.begin(), m_loads.end(),
                       [&](const Claim& load) { return load.bytes.end == address && load.ticks.contains(tick); });
}

} // namespace weir::schedule
