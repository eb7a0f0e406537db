#pragma once

#include "npu/mac_array.h"
#include "npu/u85/blocks.h"
#include "npu/u85/hardware.h"

#include <span>

namespace weir::npu::u85 {

/// What one block of a kernel costs. Its jobs all have the same depth, except perhaps that of the last channels.
struct BlockWork {
    struct Job {
        Transfer input; ///< Unless it is still in the input buffer.
        Cycles mac = 0;
        Cycles macOrWeights = 0; ///< The MACs wait for weights that come, or are decoded, slowly.
    };
    int jobs = 1;
    Job ordinary;
    Job last;
    Cycles secondInput = 0; ///< The time to fetch an operand or starting sums, with the first job.
    Cycles output = 0;
    Cycles outputOrTransfers = 0;
    std::array<PortLoad, 2> ports; ///< Without the jobs' inputs.

    [[nodiscard]] Cycles total(Cycles Job::* stage) const { return (jobs - 1) * ordinary.*stage + last.*stage; }

    /// What it fetches of the IFM if its first `kept` jobs fetch nothing. Every second block takes them in reverse.
    [[nodiscard]] Transfer inputs(int kept, bool isReversed) const
    {
        const int ofLast = kept < (isReversed ? 1 : jobs) ? 1 : 0;
        Transfer all = ordinary.input * (jobs - kept - ofLast);
        return all += last.input * ofLast;
    }
};

/// The rates of docs/hardware/u85/timing.md for one kernel or chain. It follows changes to the head's block, but not
/// to its micro-block, its traversal or its weights' coding.
class KernelRates {
public:
    /// `links` are the rest of the chain that `head` begins, if it begins one.
    KernelRates(const program::Kernel& head, std::span<const program::Kernel* const> links, const Hardware& hardware);

    /// For the block at these rows and columns of the OFM.
    [[nodiscard]] BlockWork block(Range rows, Range columns, int depth) const;

    /// How many jobs' inputs the input buffer holds, for a kernel that sums over depth.
    [[nodiscard]] int inputCopies() const;

    /// How many of a block's jobs find their input still there, unless it is the first block at its position.
    [[nodiscard]] int keptJobs() const;

    /// Whether the accumulators have room for a second block, so that the MACs and the output stage work at once.
    [[nodiscard]] bool holdsTwoBlocks() const { return 2 * blockSumBytes(m_head) <= m_spec.accumulatorBytes; }

    [[nodiscard]] MacArrayUse macArrayUse() const;

    [[nodiscard]] Extent microBlock() const { return m_microBlock; }
    [[nodiscard]] Cycles inputLatency() const { return m_inputLatency; }
    [[nodiscard]] Cycles weightLatency() const { return m_weightLatency; }
    [[nodiscard]] Cycles linkLatency() const { return m_linkLatency; }

    /// From the end of a block's output until it is in memory.
    [[nodiscard]] Cycles outputLatency() const { return m_outputLatency; }

private:
    [[nodiscard]] int channelsInStep() const;
    [[nodiscard]] Transfer boxRead(const program::FeatureMap& map, Extent box, Bytes buffer) const;
    [[nodiscard]] Transfer inputOf(Range rows, Range columns, int channels) const;
    [[nodiscard]] Transfer outputOf(Extent block) const;
    [[nodiscard]] Cycles decoderCycles(int depth, int channels, double bytes) const;
    [[nodiscard]] BlockWork::Job job(Range rows, Range columns, int depth, int channels, int count,
                                     BlockWork& work) const;

    const program::Kernel& m_head;
    const program::Kernel& m_tail;
    std::span<const program::Kernel* const> m_links;
    const Hardware& m_hardware;
    const ChipSpec& m_spec;
    Extent m_microBlock;
    Extent m_inputSize;
    WeightSteps m_weightSteps;
    double m_macTaps = 0;    ///< That the MACs take time for, over all the window's pieces.
    double m_listedTaps = 0; ///< That the weight stream lists.
    double m_outputRate = 0;
    Cycles m_inputLatency = 0;
    Cycles m_weightLatency = 0;
    Cycles m_linkLatency = 0;
    Cycles m_outputLatency = 0;
};

} // namespace weir::npu::u85
