#pragma once

#include "npu/u55/kernel_rates.h"
#include "npu/u55/repeated_kernels.h"

namespace weir::npu::u55 {

/// The NPU's four engines and two ports as one stream passes through them (docs/hardware/timing.md, section 3).
/// A copy can be run on to see what a command would cost.
class Pipeline {
public:
    /// `repeats` only saves time, and must outlive it.
    explicit Pipeline(const Hardware& hardware, RepeatedKernels* repeats = nullptr);

    /// `words` counts its register writes and its own word.
    CommandTiming run(const program::Action& action, int words);

    /// When everything so far will have finished.
    [[nodiscard]] Cycles finish() const { return m_clock.finish(); }

private:
    [[nodiscard]] KernelEnd runBlocks(const program::Kernel& kernel, const KernelStart& start) const;
    void runKernel(const program::Kernel& kernel, CommandTiming& timing);
    void runDma(const program::Dma& dma, CommandTiming& timing);

    const Hardware* m_hardware;
    RepeatedKernels* m_repeats;
    StreamClock m_clock;
    PipelineStages<3> m_stages;
    std::optional<program::ShramLayout> m_shram;
};

/// Runs a whole stream through a pipeline.
[[nodiscard]] SegmentTiming timeSegment(const program::Segment& segment, const Hardware& hardware);

} // namespace weir::npu::u55
