#include "verify/u85/judge.h"

#include "npu/u85/decode.h"
#include "verify/compute/weight_choices.h"
#include "verify/rules/block_dependency.h"
#include "verify/rules/decoding.h"
#include "verify/rules/queues.h"
#include "verify/u85/behaviours.h"
#include "verify/u85/blocks.h"
#include "verify/u85/operands.h"
#include "verify/u85/probes.h"
#include "verify/u85/sequences.h"
#include "verify/u85/simulator.h"
#include "verify/u85/unconfirmed.h"

// The checker reads each stream once, in the order of its words. Both queues must be empty at a branch, so that order
// is the worst that a command can be reached in. A command that is executable is held to the rules for its own settings
// and blocks, and then compared with its chain and with what may still be running.

namespace weir::verify::u85 {
namespace {

class StreamChecker {
public:
    StreamChecker(const CommandStream& stream, OverlapBudget& budget, WeightChoices& weightChoices, FindingsLog& log)
        : m_stream(stream), m_npu(chipSpecOf(stream.accelerator)), m_budget(budget), m_weightChoices(weightChoices),
          m_log(log), m_queues(stream, chip::dmasInFlight, budget, log), m_sequences(budget, log),
          m_unconfirmed(stream, log)
    {
    }

    /// Returns whether all its commands are executable.
    bool run(const Task& task)
    {
        checkEachCommand(m_stream, m_log, [&](const program::Command& command) {
            task.checkpoint();
            m_word = wordOf(command);
            std::visit([this](const auto& action) { check(action); }, command.action);
        });
        m_sequences.interrupt("The end of the stream", true);
        return m_isExecutable;
    }

private:
    void noteBufferUse(const program::Kernel& kernel)
    {
        const program::KernelKind kind = kernel.arithmetic.kind;
        if ((kind == program::KernelKind::Convolution || kind == program::KernelKind::MatrixProduct) &&
            (2 * chip::jobBytes(kernel, m_npu) > m_npu.inputBufferBytes ||
             2 * chip::blockSumBytes(kernel) > m_npu.accumulatorBytes)) {
            m_log.use(behaviour::singleBuffered);
        }
    }

    void checkAfter(const QueueChecker::RunningKernel& previous, const KernelFootprints& next)
    {
        const program::Kernel& kernel = *next.kernel;
        checkBlockDependency(previous.footprints, previous.word, next,
                             {chip::largestBlockDependency, chip::jobDepth(kernel, m_npu), false}, m_budget, m_log);
        const KernelFootprints& before = previous.footprints;
        if (kernel.blockDependency > 0 && program::isElementwise(kernel.arithmetic.kind) &&
            program::accumulates(before.kernel->arithmetic.kind) &&
            (next.ofm.overlaps(before.ifm, m_budget) || next.ofm.overlaps(before.ifm2, m_budget))) {
            m_log.use(behaviour::overwritesMacInput);
        }
    }

    void check(const program::Kernel& kernel)
    {
        const KernelFootprints footprints(kernel, m_stream);
        const bool isExecutable = checkExecutable(footprints, m_log);
        const bool isLink = m_sequences.add(footprints, isExecutable);
        if (!isExecutable) {
            m_isExecutable = false;
            // What it would have touched is unknown, and the next kernel is not to be faulted for that.
            m_queues.wait({program::Wait::Queue::Kernels, 0});
            return;
        }
        checkSettings(kernel, m_log);
        if (!isLink) {
            checkBlocks(kernel, m_npu, m_log);
            noteBufferUse(kernel);
        }
        const ByteRange table = chip::tableBytesOf(kernel);
        if (const auto* previous = m_queues.start({footprints, table, m_word, isLink});
            previous && !kernel.isInChain()) {
            checkAfter(*previous, footprints);
        }
        m_tables.checkHolds(table, kernel.tableSlot, m_log);
        m_unconfirmed.note(kernel);
        if (program::hasWeights(kernel.arithmetic.kind) && !kernel.weightCoding.isFast) {
            m_weightChoices.add(m_stream.segment, m_word, m_unconfirmed.copies().weightsOf(kernel));
        }
    }

    void check(const program::Dma& dma)
    {
        m_sequences.interrupt("A DMA", false);
        if (!checkExecutable(dma, m_stream, m_log)) {
            m_isExecutable = false;
            return;
        }
        checkSettings(dma, m_log);
        checkSelfOverlap(dma, m_stream, m_budget, m_log);
        m_queues.start(dma, m_word);
        if (dma.destinationRegion == program::shramRegion) {
            m_tables.load({dma.destination, dma.destination + dma.length});
        }
        m_unconfirmed.note(dma);
    }

    void check(const program::Wait& wait)
    {
        if (wait.queue == program::Wait::Queue::Kernels) {
            m_sequences.interrupt("A KERNEL_WAIT", false);
        }
        m_queues.wait(wait);
        m_unconfirmed.note(wait);
    }

    void check(const program::Branch& /*branch*/)
    {
        m_sequences.interrupt("A BRANCH", true);
        if (!m_queues.isIdle()) {
            m_log.violation("branch", "A kernel or a DMA may still be running at the BRANCH.");
        }
    }

    void check(const program::Nop& /*nop*/) {}

    const CommandStream& m_stream;
    const ChipSpec& m_npu;
    OverlapBudget& m_budget;
    WeightChoices& m_weightChoices;
    FindingsLog& m_log;
    QueueChecker m_queues;
    LoadedTables m_tables;
    SequenceChecker m_sequences;
    UnconfirmedSettings m_unconfirmed;
    int m_word = 0;
    bool m_isExecutable = true;
};

Result<std::vector<ChannelWeights>> decodeChannels(const program::Kernel& kernel, const ChipSpec& npu,
                                                   const RegionReader& read)
{
    std::array<BlobView, program::mostWeightStreams> streams;
    std::ranges::transform(kernel.weights.cores, streams.begin(), [&](ByteRange bytes) {
        return bytes.empty() ? BlobView() : read(kernel.weights.region, bytes);
    });
    const Result<std::vector<std::int16_t>> weights = decodeWeights(streams, weightOrderOf(kernel, npu));
    if (!weights) {
        return fail(weights.error());
    }
    const int depth = kernel.size.depth;
    Result<std::vector<ChannelScale>> scales = std::vector<ChannelScale>(depth, {0, kernel.arithmetic.outputScale});
    if (needsRecords(kernel)) {
        const Bytes first = kernel.scales.cores[0].begin;
        const BlobView records = read(kernel.scales.region, {first, first + depth * scaleRecordBytes});
        if (std::ssize(records) < depth * scaleRecordBytes) {
            return fail("its scale records are not among the constants");
        }
        scales = decodeScaleRecords(records, depth, kernel.arithmetic.wideAccumulators);
    }
    return scales.map([&](const std::vector<ChannelScale>& all) {
        const std::ptrdiff_t each = std::ssize(*weights) / depth;
        std::vector<ChannelWeights> channels(depth);
        for (int channel = 0; channel < depth; ++channel) {
            const auto own = weights->begin() + channel * each;
            channels[channel] = {{own, own + each}, all[channel].bias, all[channel].scale};
        }
        return channels;
    });
}

class U85Judge final : public NpuJudge {
public:
    void decode(std::vector<std::uint32_t> words, Decoding decoding, CommandStream& stream) const override
    {
        decodeWith(chip::decodeStream, std::move(words), decoding, stream);
        stream.shramBytes = chip::tableMemoryBytes;
    }

    bool checkStreams(std::span<const CommandStream> streams, FindingsLog& log, const Task& task) const override
    {
        OverlapBudget budget;
        WeightChoices weightChoices;
        bool areExecutable = true;
        for (const CommandStream& stream : streams) {
            areExecutable &= StreamChecker(stream, budget, weightChoices, log).run(task);
        }
        weightChoices.report(log, task);
        return areExecutable;
    }

    bool canSimulate(const CommandStream& stream, FindingsLog& log) const override
    {
        bool isExecutable = reportForSimulation(stream, log);
        UnconfirmedSettings unconfirmed(stream, log);
        for (const program::Command& command : stream.commands) {
            log.moveTo(stream.segment, wordOf(command));
            const auto* kernel = std::get_if<program::Kernel>(&command.action);
            const auto* dma = std::get_if<program::Dma>(&command.action);
            if (kernel != nullptr && checkExecutable(KernelFootprints(*kernel, stream), log)) {
                unconfirmed.note(*kernel);
            } else if (dma != nullptr && checkExecutable(*dma, stream, log)) {
                unconfirmed.note(*dma);
            } else if (kernel != nullptr || dma != nullptr) {
                isExecutable = false;
            }
        }
        return isExecutable;
    }

    [[nodiscard]] ByteRange tableBytes(const program::Kernel& kernel, Accelerator /*accelerator*/) const override
    {
        return chip::tableBytesOf(kernel);
    }

    [[nodiscard]] Result<std::vector<ChannelWeights>> channelsOf(const program::Kernel& kernel, Accelerator accelerator,
                                                                 const RegionReader& read) const override
    {
        return decodeChannels(kernel, chipSpecOf(accelerator), read);
    }

    [[nodiscard]] bool saturatesInt32() const override { return false; }

    [[nodiscard]] std::unique_ptr<NpuSimulator> makeSimulator() const override { return std::make_unique<Simulator>(); }

    [[nodiscard]] std::vector<Probe> probes(Accelerator accelerator) const override
    {
        return familyProbes(accelerator);
    }
};

} // namespace

const NpuJudge& judge()
{
    static const U85Judge instance;
    return instance;
}

} // namespace weir::verify::u85
