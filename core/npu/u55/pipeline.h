#pragma once

#include "npu/timing.h"
#include "npu/u55/kernel_rates.h"

namespace weir::npu::u55 {

/// The NPU's four engines and two ports as one stream passes through them (docs/hardware/timing.md, section 3).
/// A copy can be run on to see what a command would cost.
class Pipeline {
public:
    explicit Pipeline(const Hardware& hardware);

    /// `words` counts its register writes and its own word.
    CommandTiming run(const program::Action& action, int words);

    /// When everything so far will have finished.
    [[nodiscard]] Cycles finish() const;

private:
    void runKernel(const program::Kernel& kernel, CommandTiming& timing);
    void runDma(const program::Dma& dma, CommandTiming& timing);
    void runWait(const program::Wait& wait);

    /// Queues a command's traffic on the ports, and returns when the last of them is through with it.
    Cycles occupyPorts(const std::array<PortLoad, 2>& loads, Cycles start, CommandTiming& timing);

    /// What a kernel hands on. Each list has the newest first.
    struct Stages {
        Cycles fetchEnd = 0;
        Cycles macEnd = 0;
        std::array<Cycles, 2> inputFree{};
        std::array<Cycles, 2> outputEnd{};
        std::array<Cycles, 4> written{};

        void delay(Cycles cycles);
    };

    const Hardware* m_hardware;
    Cycles m_reader;
    Stages m_stages;
    std::optional<program::ShramLayout> m_shram;
    std::array<Cycles, 2> m_kernelEnd{};
    std::array<Cycles, 2> m_dmaEnd{};
    std::array<Cycles, 2> m_busy{};
};

/// Runs a whole stream through a pipeline.
[[nodiscard]] SegmentTiming timeSegment(const program::Segment& segment, const Hardware& hardware);

} // namespace weir::npu::u55
