#pragma once

#include "npu/mac_array.h"
#include "npu/u55/hardware.h"

namespace weir::npu::u55 {

/// What one block of a kernel costs. Its jobs all fetch the same depth, except perhaps the last.
struct BlockWork {
    struct Job {
        Cycles fetch = 0;
        Cycles mac = 0;
        Cycles macOrWeights = 0; ///< The MACs wait for weights that come slowly.
    };
    int jobs = 1;
    Job ordinary;
    Job last;
    Cycles output = 0;
    Cycles outputOrWrites = 0;
    std::array<PortLoad, 2> ports;

    [[nodiscard]] Cycles total(Cycles Job::* stage) const { return (jobs - 1) * ordinary.*stage + last.*stage; }
};

/// The rates of docs/hardware/timing.md, sections 1 and 2, for one kernel. It follows changes to the kernel's block.
class KernelRates {
public:
    KernelRates(const program::Kernel& kernel, const Hardware& hardware);

    /// For the block at these rows and columns of the OFM.
    [[nodiscard]] BlockWork block(Range rows, Range columns, int depth) const;

    [[nodiscard]] MacArrayUse macArrayUse() const;

    [[nodiscard]] Cycles inputLatency() const { return m_inputLatency; }
    [[nodiscard]] Cycles outputLatency() const { return m_hardware.writes(m_kernel.ofm.region).latency(); }

private:
    [[nodiscard]] Cycles macCycles(int height, int width, int depth, int inputChannels) const;
    [[nodiscard]] Transfer inputRow(Range columns, int channels) const;

    const program::Kernel& m_kernel;
    const Hardware& m_hardware;
    Extent m_microBlock;
    Extent m_inputSize;
    double m_steps = 0; ///< Summed over the window's pieces.
    double m_outputRate = 0;
    Cycles m_inputLatency = 0;
};

} // namespace weir::npu::u55
