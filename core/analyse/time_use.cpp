#include "analyse/time_use.h"

#include "analyse/stages.h"
#include "npu/bus.h"

#include <utility>

namespace weir::analyse {
namespace {

Cycles overlapOf(TimeRange a, TimeRange b)
{
    return std::max(0.0, std::min(a.end, b.end) - std::max(a.begin, b.begin));
}

Target withInstantMemory(Target target)
{
    constexpr int plenty = 1 << 20;
    target.ports.fill({.clockScale = plenty, .maxReads = plenty, .maxWrites = plenty});
    return target;
}

class TimeLedger {
public:
    TimeLedger(const Analysis& analysis, const program::Program& program, const Target& target,
               const npu::Timing& timing)
        : m_steps(analysis.steps), m_program(program), m_buses(target), m_timing(timing),
          m_instant(npu::estimateTiming(program, withInstantMemory(target))), m_uses(m_steps.size())
    {
    }

    std::vector<TimeUse> run()
    {
        for (int i = 0; i < std::ssize(m_steps); ++i) {
            if (m_steps[i].kind != StepKind::Cpu) {
                addStep(i);
            }
        }
        return std::move(m_uses);
    }

private:
    [[nodiscard]] const npu::CommandTiming& timeOf(int step) const
    {
        return m_timing.segments[m_steps[step].segment].commands[m_steps[step].command];
    }

    [[nodiscard]] int slowerPortOf(int dma) const
    {
        return timeOf(dma).portCycles[1] > timeOf(dma).portCycles[0] ? 1 : 0;
    }

    void charge(int step, int port, Cycles cycles)
    {
        m_uses[step].ports[port] = std::min(m_uses[step].ports[port] + cycles, m_steps[step].span.size());
    }

    void addStep(int index)
    {
        const Step& step = m_steps[index];
        const TimeRange rest = {std::clamp(timeOf(index).reached, step.span.begin, step.span.end), step.span.end};
        charge(index, m_buses.portOf(program::constantsRegion), rest.begin - step.span.begin);
        if (step.kind == StepKind::Dma) {
            m_dmas.push_back(index);
            takeTurns(timeOf(index), timeOf(index).issue);
        }
        if (const auto* kernel = actionOf<program::Kernel>(m_program, step)) {
            addKernel(index, *kernel, rest);
        } else if (rest.size() > 0) {
            addStall(index, rest);
        }
    }

    /// Ports serve commands in order. Returns when each works for this one.
    std::array<TimeRange, 2> takeTurns(const npu::CommandTiming& command, Cycles ready)
    {
        std::array<TimeRange, 2> turns{};
        for (const int port : {0, 1}) {
            if (command.portCycles[port] > 0) {
                const Cycles begin = std::max(m_portFree[port], ready);
                m_portFree[port] = begin + command.portCycles[port];
                turns[port] = {begin, m_portFree[port]};
            }
        }
        return turns;
    }

    /// A wait, a copy, or a load that finds the queue full: whichever DMA is running holds everything up.
    void addStall(int index, TimeRange time)
    {
        for (auto dma = m_dmas.rbegin(); dma != m_dmas.rend() && m_steps[*dma].slice.end > time.begin; ++dma) {
            const TimeRange slice = m_steps[*dma].slice;
            const Cycles overlap = overlapOf(slice, time);
            if (overlap == 0) {
                continue;
            }
            const int port = slowerPortOf(*dma);
            charge(index, port, overlap);
            charge(index, 1 - port, timeOf(*dma).portCycles[1 - port] * overlap / slice.size());
            // Faster MACs would only have made this stall longer.
            for (int i = index - 1; i > *dma; --i) {
                if (m_steps[i].kind == StepKind::Kernel && m_steps[i].layer == m_steps[index].layer) {
                    charge(i, port, overlapOf(slice, m_steps[i].span));
                }
            }
        }
    }

    void addKernel(int index, const program::Kernel& kernel, TimeRange time)
    {
        const npu::CommandTiming& own = timeOf(index);
        const npu::CommandTiming& instant = m_instant.segments[m_steps[index].segment].commands[m_steps[index].command];
        const Cycles alone = instant.end - std::max(instant.reached, std::exchange(m_instantEnd, instant.end));
        m_uses[index].withInstantMemory = alone;
        m_uses[index].compute = std::max({own.macCycles, own.outputCycles, std::min(alone, time.size())});

        const std::array<TimeRange, 2> turns = takeTurns(own, own.start);
        const Cycles busy = std::max({m_uses[index].compute, overlapOf(turns[0], time), overlapOf(turns[1], time)});
        Cycles idle = std::max(0.0, time.size() - busy);
        // The port that is through last delays the kernel if it got its turn late.
        const int last = turns[1].end > turns[0].end ? 1 : 0;
        const Cycles queued = std::clamp(turns[last].end - time.begin - busy, 0.0, idle);
        charge(index, last, queued);
        idle -= queued;

        // So does the reader, if the kernel started as soon as it was read, where it could have begun sooner.
        if (index > 0 && m_steps[index - 1].kind != StepKind::Cpu && own.start <= own.reached) {
            const Cycles reading = std::min(own.reached, time.begin) - timeOf(index - 1).issue;
            const Cycles late = std::clamp(reading - (time.begin - m_steps[index].span.begin), 0.0, idle);
            charge(index, m_buses.portOf(program::constantsRegion), late);
            idle -= late;
        }

        // With instant memory it would not idle at all, so the rest is for the memories that it uses.
        PortCycles shares = latenciesOf(kernel);
        for (const int port : {0, 1}) {
            shares[port] += own.portCycles[port];
        }
        for (const int port : {0, 1}) {
            const double share = shares[port] > 0 ? shares[port] / (shares[0] + shares[1]) : 0;
            charge(index, port, overlapOf(turns[port], time) + idle * share);
        }
    }

    /// The first reads go out together, so only the slowest counts; then that of the last write.
    [[nodiscard]] PortCycles latenciesOf(const program::Kernel& kernel) const
    {
        const int other = kernel.readsIfm2()                            ? kernel.ifm2.region
                          : program::hasWeights(kernel.arithmetic.kind) ? kernel.weights.region
                                                                        : kernel.ifm.region;
        const bool isSlower = m_buses.reads(other).latency() > m_buses.reads(kernel.ifm.region).latency();
        const int read = isSlower ? other : kernel.ifm.region;
        PortCycles latencies{};
        latencies[m_buses.portOf(read)] += m_buses.reads(read).latency();
        latencies[m_buses.portOf(kernel.ofm.region)] += m_buses.writes(kernel.ofm.region).latency();
        return latencies;
    }

    const std::vector<Step>& m_steps;
    const program::Program& m_program;
    npu::Buses m_buses;
    const npu::Timing& m_timing;
    npu::Timing m_instant;
    Cycles m_instantEnd = 0; ///< Of the last kernel.
    std::vector<TimeUse> m_uses;
    std::vector<int> m_dmas;
    PortCycles m_portFree{};
};

} // namespace

std::vector<TimeUse> timeUseOf(const Analysis& analysis, const program::Program& program, const Target& target,
                               const npu::Timing& timing)
{
    return TimeLedger(analysis, program, target, timing).run();
}

} // namespace weir::analyse
