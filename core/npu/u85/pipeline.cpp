// The timing model. Every block of every kernel passes through fetching, the MACs and the output stage, and each stage
// starts when its input is there and its buffer is free. A kernel that does not sum over depth streams: each stage
// starts with the one before it, and cannot end sooner. A chain passes through as one kernel, once its last member has
// been read.

#include "npu/u85/pipeline.h"

#include "npu/block_positions.h"

#include <utility>

namespace weir::npu::u85 {
namespace {

using Stages = PipelineStages<largestBlockDependency>;
using Position = BlockPosition<BlockWork>;

/// The blocks of one kernel or chain.
class BlockRunner {
public:
    BlockRunner(const program::Kernel& head, const KernelRates& rates, Cycles issue, Stages& stages)
        : m_head(head), m_rates(rates), m_stages(stages), m_writtenBefore(std::exchange(stages.written, {})),
          m_outstanding(head.blockDependency), m_sums(program::sumsOverDepth(head.arithmetic.kind)),
          m_accumulates(program::accumulates(head.arithmetic.kind)),
          m_inputSlot(m_sums && rates.inputCopies() < 2 ? 0 : 1), m_sumsSlot(m_sums && !rates.holdsTwoBlocks() ? 0 : 1),
          m_keptJobs(rates.keptJobs()), m_weightsReady(issue + rates.weightLatency())
    {
        stages.fetchEnd = std::max(stages.fetchEnd, issue);
        m_start = nextFetchStart();
    }

    /// Returns its traffic.
    std::array<PortLoad, 2> run(int inputPort, CommandTiming& timing)
    {
        timing.start = m_start;
        runBlockPositions(
            m_head, m_rates, m_stages,
            [&](const Position& position) {
                forEachInDepth(position, [&](const BlockWork& work, int kept, bool isReversed) {
                    runBlock(work, kept, isReversed);
                });
            },
            [&](const Position& position, double count) {
                forEachInDepth(position, [&](const BlockWork& work, int kept, bool isReversed) {
                    m_loads[inputPort].reads += work.inputs(kept, isReversed) * count;
                });
                position.addTo(timing, m_loads, count);
            });
        return m_loads;
    }

private:
    [[nodiscard]] Cycles nextFetchStart() const
    {
        return std::max({m_stages.fetchEnd, m_stages.inputFree[m_inputSlot], m_writtenBefore[m_outstanding]});
    }

    /// Calls `visit(work, keptJobs, isReversed)` for each block.
    template <typename Visit>
    void forEachInDepth(const Position& position, Visit visit) const
    {
        for (int index = 0; index < position.wholeCount + position.lastCount; ++index) {
            visit(index < position.wholeCount ? position.whole : position.last, index > 0 ? m_keptJobs : 0,
                  index % 2 == 1);
        }
    }

    void runBlock(const BlockWork& work, int kept, bool isReversed)
    {
        Stages& stages = m_stages;
        Cycles macStart = 0;
        for (int index = 0; index < work.jobs; ++index) {
            const BlockWork::Job& job = index == (isReversed ? 0 : work.jobs - 1) ? work.last : work.ordinary;
            const Cycles fetch = (index < kept ? 0 : job.input.time) + (index == 0 ? work.secondInput : 0);
            const Cycles wait = fetch > 0 ? m_rates.inputLatency() : 0;
            const Cycles fetchStart = nextFetchStart();
            stages.fetchEnd = fetchStart + fetch;
            m_outstanding = std::max(m_outstanding - 1, 0);
            const Cycles accumulatorsFree = index == 0 && m_accumulates ? stages.outputEnd[m_sumsSlot] : 0;
            macStart = std::max(
                {(m_sums ? stages.fetchEnd : fetchStart) + wait, m_weightsReady, stages.macEnd, accumulatorsFree});
            stages.macEnd = std::max(macStart + job.macOrWeights, stages.fetchEnd + wait);
            pushNewest(stages.inputFree, stages.macEnd);
        }
        const Cycles outputStart =
            std::max({stages.outputEnd[0], m_sums ? stages.macEnd : macStart, m_start + m_rates.linkLatency()});
        pushNewest(stages.outputEnd, std::max(outputStart + work.outputOrTransfers, stages.macEnd));
        pushNewest(stages.written, stages.outputEnd[0] + m_rates.outputLatency());
        if (!m_accumulates) {
            stages.inputFree[0] = stages.outputEnd[0];
        }
    }

    const program::Kernel& m_head;
    const KernelRates& m_rates;
    Stages& m_stages;
    decltype(Stages::written) m_writtenBefore;
    int m_outstanding; ///< Blocks of the kernel before that need not be written for the next job to start.
    bool m_sums;
    bool m_accumulates;
    int m_inputSlot; ///< A job waits for the one before (0) or the one before that (1) to leave the input buffer.
    int m_sumsSlot;  ///< Likewise a block, for the accumulators.
    int m_keptJobs;
    Cycles m_weightsReady;
    Cycles m_start = 0;
    std::array<PortLoad, 2> m_loads;
};

class Pipeline {
public:
    Pipeline(const program::Segment& segment, const Hardware& hardware)
        : m_segment(segment), m_hardware(hardware), m_clock(hardware)
    {
    }

    SegmentTiming run()
    {
        int wordsRead = 0;
        m_timing.commands.reserve(m_segment.commands.size());
        for (const program::Command& command : m_segment.commands) {
            const int words = command.words.empty() ? 0 : command.words.end - wordsRead;
            wordsRead += words;
            const auto* kernel = std::get_if<program::Kernel>(&command.action);
            if (kernel != nullptr && (!kernel->isChainLink() || m_members.size() == longestChain)) {
                runChain(); // Only a damaged stream leaves one open.
            }
            CommandTiming& timing = m_timing.commands.emplace_back(m_clock.read(words, m_hardware));
            if (kernel != nullptr) {
                m_members.push_back(kernel);
                m_positions.push_back(m_timing.commands.size() - 1);
                if (!kernel->ofm.isChained()) {
                    runChain();
                }
            } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
                runDma(*dma, timing);
            } else if (const auto* wait = std::get_if<program::Wait>(&command.action)) {
                m_clock.wait(*wait, timing);
            }
            timing.issue = m_clock.reader;
        }
        runChain();
        m_clock.read(static_cast<int>(m_segment.words.size()) - wordsRead, m_hardware);
        m_timing.end = m_clock.finish();
        return std::move(m_timing);
    }

private:
    /// The members so far. A lone kernel is a chain of one.
    void runChain()
    {
        if (m_members.empty()) {
            return;
        }
        m_clock.reader = std::max(m_clock.reader, m_clock.kernelEnd[1]);
        const program::Kernel& head = *m_members.front();
        const KernelRates rates(head, std::span(m_members).subspan(1), m_hardware);
        CommandTiming& timing = m_timing.commands[m_positions.front()];
        const std::array<PortLoad, 2> loads =
            BlockRunner(head, rates, m_clock.reader, m_stages).run(m_hardware.portOf(head.ifm.region), timing);
        m_stages.delay(std::max(0.0, m_clock.occupyPorts(loads, timing.start, timing) - m_stages.outputEnd[0]));
        timing.end = m_stages.written[0];
        pushNewest(m_clock.kernelEnd, timing.end);
        for (const std::size_t link : std::span(m_positions).subspan(1)) {
            m_timing.commands[link].start = m_timing.commands[link].end = timing.end;
        }
        m_members.clear();
        m_positions.clear();
    }

    /// Several may be unfinished, but they move their data one after another.
    void runDma(const program::Dma& dma, CommandTiming& timing)
    {
        m_clock.reader = std::max(m_clock.reader, m_clock.dmaEnd[dmasInFlight - 1]);
        const double runs = 1.0 * dma.runs.count * dma.planes.count;
        const Channel& source = m_hardware.reads(dma.sourceRegion);
        std::array<PortLoad, 2> loads;
        Cycles transfer = (loads[m_hardware.portOf(dma.sourceRegion)].reads = m_hardware.throughBuffer(
                               source.run(dma.length) * runs, dma.sourceRegion, m_hardware.spec().readBuffers.stream))
                              .time;
        Cycles latency = source.latency() + (dma.isIndexed() ? m_hardware.reads(dma.indices.region).latency() : 0);
        if (dma.destinationRegion != program::shramRegion) {
            const Channel& destination = m_hardware.writes(dma.destinationRegion);
            const Transfer written = destination.run(dma.length) * runs;
            loads[m_hardware.portOf(dma.destinationRegion)].writes = written;
            transfer = std::max(transfer, written.time);
            latency += destination.latency();
        }
        timing.start = std::max(m_dmaFree, m_clock.reader);
        m_dmaFree = timing.start + transfer;
        const Cycles busy = m_clock.occupyPorts(loads, m_clock.reader, timing);
        timing.end = std::max(std::max(m_dmaFree, busy) + latency, m_clock.dmaEnd[0]);
        pushNewest(m_clock.dmaEnd, timing.end);
    }

    const program::Segment& m_segment;
    const Hardware& m_hardware;
    StreamClock m_clock;
    Stages m_stages;
    Cycles m_dmaFree = 0;
    std::vector<const program::Kernel*> m_members; ///< Of the chain that is being read.
    std::vector<std::size_t> m_positions;          ///< Of those, among the commands.
    SegmentTiming m_timing;
};

} // namespace

SegmentTiming timeSegment(const program::Segment& segment, const Hardware& hardware)
{
    return Pipeline(segment, hardware).run();
}

} // namespace weir::npu::u85
