// The timing model. Every block of every kernel passes through fetching, the MACs and the output stage, and each stage
// starts when its input is there and its buffer is free. Only the time at which each stage and buffer next comes free
// is kept. A port serves commands in turn, and a kernel that it cannot keep up with is delayed as a whole.

#include "npu/u55/pipeline.h"

#include "base/large_blob.h"
#include "npu/block_positions.h"
#include "npu/u55/blocks.h"

#include <functional>

namespace weir::npu::u55 {

Pipeline::Pipeline(const Hardware& hardware, RepeatedKernels* repeats)
    : m_hardware(&hardware), m_repeats(repeats), m_clock(hardware)
{
}

CommandTiming Pipeline::run(const program::Action& action, int words)
{
    CommandTiming timing = m_clock.read(words, *m_hardware);
    if (const auto* kernel = std::get_if<program::Kernel>(&action)) {
        runKernel(*kernel, timing);
    } else if (const auto* dma = std::get_if<program::Dma>(&action)) {
        runDma(*dma, timing);
    } else if (const auto* wait = std::get_if<program::Wait>(&action)) {
        m_clock.wait(*wait, timing);
    }
    timing.issue = m_clock.reader;
    return timing;
}

void Pipeline::runDma(const program::Dma& dma, CommandTiming& timing)
{
    m_clock.reader = std::max(m_clock.reader, m_clock.dmaEnd[m_hardware->spec().dmasInFlight - 1]);

    std::array<PortLoad, 2> loads;
    Cycles transfer = 0;
    Cycles latency = 0;
    if (dma.sourceRegion != program::shramRegion) {
        const Channel& channel = m_hardware->reads(dma.sourceRegion);
        transfer = (loads[m_hardware->portOf(dma.sourceRegion)].reads = channel.run(dma.length)).time;
        latency += channel.latency();
    }
    if (dma.destinationRegion != program::shramRegion) {
        const Channel& channel = m_hardware->writes(dma.destinationRegion);
        const Transfer written = channel.run(dma.length);
        loads[m_hardware->portOf(dma.destinationRegion)].writes = written;
        transfer = std::max(transfer, written.time);
        latency += channel.latency();
    }
    const Cycles busy = m_clock.occupyPorts(loads, m_clock.reader, timing);
    timing.end = std::max(std::max(m_clock.reader + transfer, busy) + latency, m_clock.dmaEnd[0]);
    timing.start = std::max(m_clock.reader, m_clock.dmaEnd[0]);
    pushNewest(m_clock.dmaEnd, timing.end);
}

KernelEnd Pipeline::runBlocks(const program::Kernel& kernel, const KernelStart& start) const
{
    const KernelRates rates(kernel, *m_hardware);
    const bool elementwise = program::isElementwise(kernel.arithmetic.kind);
    const std::array<Cycles, 4>& writtenBefore = start.stages.written;
    KernelEnd end = {start.stages};
    auto& stages = end.stages;
    stages.written = {};

    int blocksOutstanding = kernel.blockDependency;
    const auto runJob = [&](const BlockWork::Job& job, Cycles accumulatorsFree) {
        stages.fetchEnd =
            std::max({stages.fetchEnd, stages.inputFree[1], writtenBefore[blocksOutstanding]}) + job.fetch;
        blocksOutstanding = std::max(blocksOutstanding - 1, 0);
        stages.macEnd =
            std::max({stages.fetchEnd + rates.inputLatency(), start.weightsReady, stages.macEnd, accumulatorsFree}) +
            job.macOrWeights;
        pushNewest(stages.inputFree, stages.macEnd);
    };
    const auto runBlock = [&](const BlockWork& work) {
        runJob(work.jobs > 1 ? work.ordinary : work.last, elementwise ? 0 : stages.outputEnd[1]);
        if (work.jobs > 1) {
            // Only so many can wait for the kernel before.
            const int early = std::min(work.jobs - 2, static_cast<int>(writtenBefore.size()) - 1);
            for (int index = 0; index < early; ++index) {
                runJob(work.ordinary, 0);
            }
            stages.repeatJobs(work.jobs - 2 - early, [&] { runJob(work.ordinary, 0); });
            runJob(work.last, 0);
        }
        pushNewest(stages.outputEnd, std::max(stages.outputEnd[0], stages.macEnd) + work.outputOrWrites);
        pushNewest(stages.written, stages.outputEnd[0] + rates.outputLatency());
        if (elementwise) {
            stages.inputFree[0] = stages.outputEnd[0];
        }
    };

    runBlockPositions(
        kernel, rates, stages,
        [&](const BlockPosition<BlockWork>& position) {
            stages.repeat(position.wholeCount, [&] { runBlock(position.whole); });
            if (position.lastCount > 0) {
                runBlock(position.last);
            }
        },
        [&](const BlockPosition<BlockWork>& position, double count) { position.addTo(end, end.loads, count); });
    return end;
}

void Pipeline::runKernel(const program::Kernel& kernel, CommandTiming& timing)
{
    m_clock.reader = std::max(m_clock.reader, m_clock.kernelEnd[1]);
    m_stages.fetchEnd = std::max(m_stages.fetchEnd, m_clock.reader);
    if (m_shram && layoutsClash(*m_shram, kernel.shram)) {
        m_stages.fetchEnd = std::max(m_stages.fetchEnd, m_stages.outputEnd[0]);
    }
    m_shram = kernel.shram;
    timing.start = std::max({m_stages.fetchEnd, m_stages.inputFree[1], m_stages.written[kernel.blockDependency]});

    const KernelStart start = {m_stages, program::hasWeights(kernel.arithmetic.kind)
                                             ? m_clock.reader + m_hardware->reads(kernel.weights.region).latency()
                                             : 0};
    const auto run = std::bind_front(&Pipeline::runBlocks, this);
    const KernelEnd end = m_repeats != nullptr ? m_repeats->endOf(kernel, start, run) : run(kernel, start);
    m_stages = end.stages;
    timing.macCycles = end.macCycles;
    timing.outputCycles = end.outputCycles;

    m_stages.delay(std::max(0.0, m_clock.occupyPorts(end.loads, timing.start, timing) - m_stages.outputEnd[0]));
    timing.end = m_stages.written[0];
    pushNewest(m_clock.kernelEnd, timing.end);
}

SegmentTiming timeSegment(const program::Segment& segment, const Hardware& hardware)
{
    SegmentTiming timing;
    constexpr std::size_t fewestCommandsToRepeat = 2000;
    std::optional<RepeatedKernels> repeats;
    Pipeline pipeline(hardware, segment.commands.size() >= fewestCommandsToRepeat ? &repeats.emplace() : nullptr);
    int wordsRead = 0;
    reserveLarge(timing.commands, segment.commands.size());
    for (const program::Command& command : segment.commands) {
        const int words = command.words.empty() ? 0 : command.words.end - wordsRead;
        wordsRead += words;
        timing.commands.push_back(pipeline.run(command.action, words));
    }
    pipeline.run(program::Nop{}, static_cast<int>(segment.words.size()) - wordsRead);
    timing.end = pipeline.finish();
    return timing;
}

} // namespace weir::npu::u55
