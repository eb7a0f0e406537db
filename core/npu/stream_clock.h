#pragma once

#include "npu/bus.h"
#include "npu/timing.h"

#include <cmath>
#include <span>

/// The part of the timing model that every family has (docs/hardware/timing.md, section 3).
namespace weir::npu {

/// The share of a time by which two sums that should be equal may differ.
inline constexpr double roundingError = 1e-14;

template <std::size_t Count>
void pushNewest(std::array<Cycles, Count>& list, Cycles time)
{
    for (std::size_t index = Count - 1; index > 0; --index) {
        list[index] = list[index - 1];
    }
    list[0] = time;
}

/// When each stage of the kernels' pipeline next comes free. Each list has the newest first.
template <int LargestBlockDependency>
struct PipelineStages {
    Cycles fetchEnd = 0;
    Cycles macEnd = 0;
    std::array<Cycles, 2> inputFree{};
    std::array<Cycles, 2> outputEnd{};
    std::array<Cycles, LargestBlockDependency + 1> written{};

    void delay(Cycles cycles)
    {
        fetchEnd += cycles;
        macEnd += cycles;
        for (std::size_t index = 0; index < inputFree.size(); ++index) {
            inputFree[index] += cycles;
            outputEnd[index] += cycles;
        }
        for (Cycles& time : written) {
            time += time > 0 ? cycles : 0;
        }
    }

    /// Calls `step`, which runs some blocks of one kernel, so many times. Once two steps move every stage on by the
    /// same time, so will any two more, and they are added at once. It takes two since each buffer holds two blocks.
    template <typename Step>
    void repeat(int count, Step step)
    {
        for (; count >= 4; count -= 2) {
            const PipelineStages before = *this;
            step();
            step();
            // Until this list is full, the kernel before can still hold this one up.
            if (before.written.back() > 0 && hasMovedAsOneFrom(before)) {
                const int pairs = count / 2 - 1;
                delay((macEnd - before.macEnd) * pairs);
                count -= 2 * pairs;
            }
        }
        for (; count > 0; --count) {
            step();
        }
    }

    /// The same for jobs in the middle of one block, which wait for nothing but each other and reach no later stage.
    template <typename Job>
    void repeatJobs(int count, Job job)
    {
        for (; count >= 4; count -= 2) {
            const PipelineStages before = *this;
            job();
            job();
            if (hasInputMovedAsOneFrom(before)) {
                const int pairs = count / 2 - 1;
                const Cycles skipped = (macEnd - before.macEnd) * pairs;
                fetchEnd += skipped;
                macEnd += skipped;
                inputFree = {inputFree[0] + skipped, inputFree[1] + skipped};
                count -= 2 * pairs;
            }
        }
        for (; count > 0; --count) {
            job();
        }
    }

private:
    [[nodiscard]] auto movesAsMacsDidFrom(const PipelineStages& before) const
    {
        return [moved = macEnd - before.macEnd](Cycles now, Cycles then) {
            return std::abs(now - then - moved) <= roundingError * now;
        };
    }

    [[nodiscard]] bool hasInputMovedAsOneFrom(const PipelineStages& before) const
    {
        const auto movedAlike = movesAsMacsDidFrom(before);
        return movedAlike(fetchEnd, before.fetchEnd) && std::ranges::equal(inputFree, before.inputFree, movedAlike);
    }

    [[nodiscard]] bool hasMovedAsOneFrom(const PipelineStages& before) const
    {
        const auto movedAlike = movesAsMacsDidFrom(before);
        return hasInputMovedAsOneFrom(before) && std::ranges::equal(outputEnd, before.outputEnd, movedAlike) &&
               std::ranges::equal(written, before.written, movedAlike);
    }
};

/// The command reader, the two queues and the two ports.
struct StreamClock {
    Cycles reader = 0;
    std::array<Cycles, 2> kernelEnd{}; ///< The newest first.
    std::array<Cycles, 4> dmaEnd{};
    std::array<Cycles, 2> busy{};

    explicit StreamClock(const Buses& buses) : reader(buses.reads(program::constantsRegion).latency()) {}

    /// Reads a command's words. The rest of its timing is that of one that does nothing.
    CommandTiming read(int words, const Buses& buses)
    {
        reader += words * buses.wordCycles();
        busy[buses.portOf(program::constantsRegion)] += buses.reads(program::constantsRegion).stream(4.0 * words).wire;
        return {reader, reader, reader, reader};
    }

    void wait(const program::Wait& wait, CommandTiming& timing)
    {
        const std::span<const Cycles> ends =
            wait.queue == program::Wait::Queue::Kernels ? std::span<const Cycles>(kernelEnd) : dmaEnd;
        for (auto index = static_cast<std::size_t>(wait.unfinished); index < ends.size(); ++index) {
            reader = std::max(reader, ends[index]);
        }
        timing.end = reader;
    }

    /// Queues a command's traffic on the ports, and returns when the last of them is through with it.
    Cycles occupyPorts(const std::array<PortLoad, 2>& loads, Cycles start, CommandTiming& timing)
    {
        Cycles latest = 0;
        for (std::size_t port = 0; port < loads.size(); ++port) {
            if (loads[port].bytes() > 0) {
                timing.portBytes[port] = loads[port].bytes();
                timing.portCycles[port] = loads[port].busy();
                busy[port] = std::max(busy[port], start) + timing.portCycles[port];
                latest = std::max(latest, busy[port]);
            }
        }
        return latest;
    }

    /// When everything so far will have finished.
    [[nodiscard]] Cycles finish() const { return std::max({reader, kernelEnd[0], kernelEnd[1], dmaEnd[0]}); }
};

} // namespace weir::npu
