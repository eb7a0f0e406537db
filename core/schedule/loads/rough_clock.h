#pragma once

#include "schedule/variants/variant.h"

namespace weir::schedule {

/// A rough clock of the command reader, the kernels and the DMA engine, by which loads are timed.
class RoughClock {
public:
    RoughClock(const npu::Buses& buses, const npu::SchedulingTraits& traits, int fastRegion)
        : m_buses(buses), m_traits(traits), m_fastRegion(fastRegion)
    {
    }

    void runKernel(const NodeDuration& duration, Cycles weightsArrival)
    {
        const int words = m_traits.words.kernel;
        m_reader = std::max({m_reader + words * m_buses.wordCycles(), weightsArrival, m_kernelEnds[1]});
        const Cycles start = std::max(m_reader, m_kernelEnds[0]);
        m_fastPortFree = std::max(m_fastPortFree, start) + duration.fastPort;
        Cycles end = std::max(start + duration.cycles, m_fastPortFree);
        m_portFree += words * m_buses.wordCycles();
        if (duration.slowPort > 0) {
            m_portFree = std::max(m_portFree, start) + duration.slowPort;
            end = std::max(end, m_portFree);
        }
        m_kernelEnds = {end, m_kernelEnds[0]};
    }

    /// Returns when its bytes will have arrived.
    Cycles runLoad(Bytes bytes, bool waitsForLastKernel)
    {
        const int words = m_traits.words.dma;
        const npu::Channel& source = m_buses.reads(program::constantsRegion);
        m_reader = std::max(
            {m_reader + words * m_buses.wordCycles(), dmaAccepted(), waitsForLastKernel ? m_kernelEnds[0] : 0});
        m_portFree = std::max(m_portFree, m_reader) + source.run(bytes).time;
        // A port serves commands in turn, so the load cannot end before the kernels ahead of it are done with SRAM.
        const npu::Channel& destination = m_buses.writes(m_fastRegion);
        m_fastPortFree = std::max(m_fastPortFree, m_reader) + destination.run(bytes).time;
        if (m_traits.dmaBufferBytes > 0) {
            const double fills = static_cast<double>(bytes) / static_cast<double>(m_traits.dmaBufferBytes);
            m_engineFree = std::max(m_engineFree, m_reader) + fills * source.latency();
        }
        m_dmaEnds = {std::max({m_portFree, m_fastPortFree, m_engineFree}) + source.latency() + destination.latency(),
                     m_dmaEnds[0]};
        return m_dmaEnds[0];
    }

    /// When the reader could pass one more DMA. An NPU may take several, but a wait for an earlier one would hold it
    /// all the same, unless that can leave later ones running.
    [[nodiscard]] Cycles dmaAccepted() const
    {
        return std::max({m_reader, m_dmaEnds.at(m_traits.dmasLeftRunning), m_kernelEnds[1]});
    }

    /// When that DMA would begin to move bytes.
    [[nodiscard]] Cycles dmaStart() const { return std::max({dmaAccepted(), m_portFree, m_engineFree}); }

    /// The next kernel cannot be issued sooner.
    [[nodiscard]] Cycles earliestIssue() const { return std::max(m_reader, m_kernelEnds[1]); }
    [[nodiscard]] Cycles lastKernelEnd() const { return m_kernelEnds[0]; }

    /// A CPU operator waits for everything.
    void drain()
    {
        m_reader = m_portFree = m_fastPortFree = std::max({m_reader, m_kernelEnds[0], m_dmaEnds[0]});
        m_kernelEnds = {m_reader, m_reader};
    }

private:
    const npu::Buses& m_buses;
    npu::SchedulingTraits m_traits;
    int m_fastRegion;
    Cycles m_reader = 0;
    Cycles m_portFree = 0; ///< The slow one.
    Cycles m_fastPortFree = 0;
    std::array<Cycles, 2> m_kernelEnds{}; ///< The newest first.
    std::array<Cycles, 2> m_dmaEnds{};
    Cycles m_engineFree = 0; ///< The DMA engine, where its buffer makes it slower than the port.
};

} // namespace weir::schedule
