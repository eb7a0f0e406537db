#include "verify/u55/judge.h"

#include "npu/u55/decode.h"
#include "verify/compute/weight_choices.h"
#include "verify/rules/decoding.h"
#include "verify/u55/blocks.h"
#include "verify/u55/channels.h"
#include "verify/u55/chip.h"
#include "verify/u55/hazards.h"
#include "verify/u55/operands.h"
#include "verify/u55/probes.h"
#include "verify/u55/simulator.h"
#include "verify/u55/unconfirmed.h"

// The checker reads each stream once, in order. A command that is executable is held to the rules for its own operands
// and blocks, and then compared with the commands that may still be running. One that is not is reported and skipped.

namespace weir::verify::u55 {
namespace {

/// Returns whether all its commands are executable.
bool checkStream(const CommandStream& stream, OverlapBudget& budget, WeightChoices& weightChoices, FindingsLog& log,
                 const Task& task)
{
    HazardChecker hazards(stream, budget, log);
    UnconfirmedSettings unconfirmed(stream, log);
    bool isExecutable = true;
    checkEachCommand(stream, log, [&](const program::Command& command) {
        task.checkpoint();
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            const KernelFootprints footprints(*kernel, stream);
            if (!checkExecutable(footprints, log)) {
                isExecutable = false;
                // What it would have touched is unknown, and the next kernel is not to be faulted for that.
                hazards.wait({program::Wait::Queue::Kernels, 0});
                return;
            }
            checkOperands(footprints, budget, log);
            checkBlocks(*kernel, chipSpecOf(stream.accelerator), log);
            hazards.start(footprints, wordOf(command));
            unconfirmed.note(*kernel);
            if (program::hasWeights(kernel->arithmetic.kind)) {
                weightChoices.add(stream.segment, wordOf(command), unconfirmed.copies().weightsOf(*kernel));
            }
        } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
            if (checkBounds(*dma, stream, log)) {
                checkOperands(*dma, stream, budget, log);
                hazards.start(*dma, wordOf(command));
                unconfirmed.note(*dma);
            } else {
                isExecutable = false;
            }
        } else if (const auto* wait = std::get_if<program::Wait>(&command.action)) {
            hazards.wait(*wait);
            unconfirmed.note(*wait);
        }
    });
    return isExecutable;
}

class U55Judge final : public NpuJudge {
public:
    void decode(std::vector<std::uint32_t> words, Decoding decoding, CommandStream& stream) const override
    {
        decodeWith(npu::u55::decodeStream, std::move(words), decoding, stream);
        stream.shramBytes = chipSpecOf(stream.accelerator).banks * bankBytes;
    }

    bool checkStreams(std::span<const CommandStream> streams, FindingsLog& log, const Task& task) const override
    {
        OverlapBudget budget;
        WeightChoices weightChoices;
        bool areExecutable = true;
        for (const CommandStream& stream : streams) {
            areExecutable &= checkStream(stream, budget, weightChoices, log, task);
        }
        weightChoices.report(log, task);
        return areExecutable;
    }

    bool canSimulate(const CommandStream& stream, FindingsLog& log) const override
    {
        bool isExecutable = reportForSimulation(stream, log);
        UnconfirmedSettings unconfirmed(stream, log);
        const auto note = [&](const auto& action, bool holds) {
            isExecutable = isExecutable && holds;
            if (holds) {
                unconfirmed.note(action);
            }
        };
        for (const program::Command& command : stream.commands) {
            log.moveTo(stream.segment, wordOf(command));
            if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
                note(*kernel, checkExecutable(KernelFootprints(*kernel, stream), log));
            } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
                note(*dma, checkBounds(*dma, stream, log));
            }
        }
        return isExecutable;
    }

    [[nodiscard]] ByteRange tableBytes(const program::Kernel& kernel, Accelerator accelerator) const override
    {
        return tableBytesOf(kernel, chipSpecOf(accelerator));
    }

    [[nodiscard]] Result<std::vector<ChannelWeights>> channelsOf(const program::Kernel& kernel, Accelerator accelerator,
                                                                 const RegionReader& read) const override
    {
        return decodeChannels(kernel, chipSpecOf(accelerator), read);
    }

    [[nodiscard]] bool saturatesInt32() const override { return true; }

    [[nodiscard]] std::unique_ptr<NpuSimulator> makeSimulator() const override { return std::make_unique<Simulator>(); }

    [[nodiscard]] std::vector<Probe> probes(Accelerator accelerator) const override
    {
        return familyProbes(accelerator);
    }
};

} // namespace

const NpuJudge& judge()
{
    static const U55Judge instance;
    return instance;
}

} // namespace weir::verify::u55
