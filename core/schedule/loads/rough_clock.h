#pragma once

#include "npu/npu.h"

namespace weir::schedule {

/// A rough clock of the command reader, the kernels and the DMA engine, by which loads are timed.
class RoughClock {
public:
    RoughClock(const npu::Buses& buses, const npu::CommandWords& words) : m_buses(buses), m_words(words) {}

    void runKernel(Cycles cycles, Cycles slowPortCycles, Cycles weightsArrival)
    {
        const int words = m_words.kernel;
        m_reader = std::max({m_reader + words * m_buses.wordCycles(), weightsArrival, m_kernelEnds[1]});
        const Cycles start = std::max(m_reader, m_kernelEnds[0]);
        Cycles end = start + cycles;
        m_portFree += words * m_buses.wordCycles();
        if (slowPortCycles > 0) {
            m_portFree = std::max(m_portFree, start) + slowPortCycles;
            end = std::max(end, m_portFree);
        }
        m_kernelEnds = {end, m_kernelEnds[0]};
    }

    /// Returns when its bytes will have arrived.
    Cycles runLoad(Bytes bytes, bool waitsForLastKernel)
    {
        const int words = m_words.dma;
        const npu::Channel& source = m_buses.reads(program::constantsRegion);
        m_reader = std::max(
            {m_reader + words * m_buses.wordCycles(), dmaAccepted(), waitsForLastKernel ? m_kernelEnds[0] : 0});
        m_portFree = std::max(m_portFree, m_reader) + source.run(bytes).time;
        return m_dmaEnd = m_portFree + source.latency();
    }

    /// When the reader could pass one more DMA. Some NPUs take several, but a wait for the first would hold it all the
    /// same.
    [[nodiscard]] Cycles dmaAccepted() const { return std::max({m_reader, m_dmaEnd, m_kernelEnds[1]}); }

    /// When that DMA would begin to move bytes.
    [[nodiscard]] Cycles dmaStart() const { return std::max(dmaAccepted(), m_portFree); }

    /// The next kernel cannot be issued sooner.
    [[nodiscard]] Cycles earliestIssue() const { return std::max(m_reader, m_kernelEnds[1]); }
    [[nodiscard]] Cycles lastKernelEnd() const { return m_kernelEnds[0]; }

    /// A CPU operator waits for everything.
    void drain()
    {
        m_reader = m_portFree = std::max({m_reader, m_kernelEnds[0], m_dmaEnd});
        m_kernelEnds = {m_reader, m_reader};
    }

private:
    const npu::Buses& m_buses;
    npu::CommandWords m_words;
    Cycles m_reader = 0;
    Cycles m_portFree = 0;
    std::array<Cycles, 2> m_kernelEnds{}; ///< The newest first.
    Cycles m_dmaEnd = 0;
};

} // namespace weir::schedule
