#include "analyse/port_load.h"

#include "analyse/queries.h"
#include "npu/bus.h"

#include <algorithm>
#include <cmath>

namespace weir::analyse {
namespace {

struct DemandChange {
    Cycles time;
    double change;
};

void addDemand(std::vector<DemandChange>& changes, TimeRange time, Cycles busy)
{
    if (busy > 0) {
        // One that ends with the command before it has no slice of its own.
        time.begin = std::min(time.begin, time.end - 1);
        changes.push_back({time.begin, busy / time.size()});
        changes.push_back({time.end, -busy / time.size()});
    }
}

std::vector<DemandChange> demandOn(const Analysis& analysis, const program::Program& program, const Target& target,
                                   int port)
{
    std::vector<DemandChange> changes;
    // Each engine's are nearly in order, which makes the sort quick.
    for (const std::vector<int>* lane : {&analysis.lanes.kernels, &analysis.lanes.dmas}) {
        for (const int index : *lane) {
            addDemand(changes, analysis.steps[index].slice, analysis.steps[index].portCycles[port]);
        }
    }
    const npu::Buses buses(target);
    for (const Step& step : analysis.steps) {
        if (const program::Command* command = commandOf(program, step); command && port == target.constantsPort) {
            const int words = command->words.size();
            addDemand(changes, {step.reached - words * buses.wordCycles(), step.reached},
                      buses.reads(program::constantsRegion).stream(4.0 * words).wire);
        }
    }
    std::ranges::stable_sort(changes, {}, &DemandChange::time);
    return changes;
}

} // namespace

PortLoad::PortLoad(const Analysis& analysis, const program::Program& program, const Target& target, int port)
    : m_samples{{0, 0}}
{
    std::vector<DemandChange> changes = demandOn(analysis, program, target, port);
    changes.push_back({analysis.cycles, 0});
    double demand = 0;
    Cycles backlog = 0;
    for (const auto& [time, change] : changes) {
        if (const Sample last = m_samples.back(); time > last.time) {
            const Cycles length = time - last.time;
            const Cycles wanted = backlog + std::max(0.0, demand) * length;
            if (backlog > 0 && wanted < length) {
                const Cycles catchingUp = backlog / (1 - std::max(0.0, demand));
                m_samples.push_back({last.time + catchingUp, last.busy + catchingUp});
            }
            m_samples.push_back({time, last.busy + std::min(wanted, length)});
            backlog = std::max(0.0, wanted - length);
        }
        demand += change;
    }
    // A backlog at the end is from kernels that began before their slices, so it belongs in the last idle time.
    const Sample end = {m_samples.back().time, m_samples.back().busy + backlog};
    for (Sample& sample : std::span(m_samples).subspan(1)) {
        sample.busy = std::clamp(end.busy - (end.time - sample.time), sample.busy, std::max(sample.time, sample.busy));
    }
    m_samples.shrink_to_fit();
}

Cycles PortLoad::busyBefore(Cycles time) const
{
    const auto next = std::ranges::upper_bound(m_samples, time, {}, &Sample::time);
    if (next == m_samples.begin() || next == m_samples.end()) {
        return next == m_samples.begin() ? 0 : m_samples.back().busy;
    }
    const Sample& last = *std::prev(next);
    return std::lerp(last.busy, next->busy, (time - last.time) / (next->time - last.time));
}

std::string_view memoryBehind(const Target& target, int port)
{
    const MemoryKind kind = target.ports[port].kind;
    return nameOf(kind == MemoryKind::Sram ? Bound::Sram : kind == MemoryKind::Dram ? Bound::Dram : Bound::Flash);
}

} // namespace weir::analyse
