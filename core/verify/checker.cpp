#include "verify/checker.h"

#include "verify/rules/blocks.h"
#include "verify/rules/dataflow.h"
#include "verify/rules/hazards.h"
#include "verify/rules/operands.h"
#include "verify/rules/plan.h"
#include "verify/rules/untested.h"
#include "verify/rules/weight_choices.h"

namespace weir::verify {
namespace {

/// Returns whether all its commands have a meaning.
bool checkStream(const Stream& stream, Effort& effort, WeightChoices& weightChoices, Log& log, const Task& task)
{
    for (const npu::u55::StreamFault& fault : stream.faults) {
        log.streamFault(stream.segment, fault);
    }
    Hazards hazards(stream, effort, log);
    UntestedSettings untested(stream, log);
    bool isMeaningful = true;
    for (const program::Command& command : stream.commands) {
        task.checkpoint();
        log.moveTo(stream.segment, wordOf(command));
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            const KernelFootprints footprints(*kernel, stream);
            if (!checkMeaningful(*kernel, footprints, stream, log)) {
                isMeaningful = false;
                // What it would have touched is unknown, and the next kernel is not to be blamed for that.
                hazards.wait({program::Wait::Queue::Kernels, 0});
                continue;
            }
            checkOperands(*kernel, footprints, effort, log);
            checkBlocks(*kernel, *stream.npu, log);
            hazards.start(*kernel, footprints, wordOf(command));
            untested.note(*kernel);
            if (program::hasWeights(kernel->arithmetic.kind)) {
                weightChoices.add(stream.segment, wordOf(command),
                                  {untested.weightsOf(*kernel, 0), untested.weightsOf(*kernel, 1)});
            }
        } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
            if (checkMeaningful(*dma, stream, log)) {
                checkOperands(*dma, stream, log);
                hazards.start(*dma, wordOf(command));
                untested.note(*dma);
            } else {
                isMeaningful = false;
            }
        } else if (const auto* wait = std::get_if<program::Wait>(&command.action)) {
            hazards.wait(*wait);
            untested.note(*wait);
        }
    }
    return isMeaningful;
}

Result<Findings> checkFile(const Model& compiled, const Intent* intent, const Task& task)
{
    const Result<CompiledFile> file = readCompiledFile(compiled, task);
    if (!file) {
        return fail(file.error());
    }
    Log log;
    checkPlan(compiled, *file, log);
    try {
        Effort effort;
        WeightChoices weightChoices;
        bool areMeaningful = true;
        for (const Stream& stream : file->streams) {
            areMeaningful &= checkStream(stream, effort, weightChoices, log, task);
        }
        weightChoices.report(log, task);
        if (areMeaningful && intent != nullptr) {
            checkDataflow(compiled, *file, *intent, log, task);
        }
    } catch (const Effort::Exhausted&) {
        log.violation("stream-format", "The feature maps interleave too finely to be checked; checking stopped here.");
    }
    return log.take();
}

} // namespace

Result<Findings> checkStreams(const Model& compiled, const Task& task)
{
    return checkFile(compiled, nullptr, task);
}

Result<Findings> checkAgainstIntent(const Model& compiled, const Intent& intent, const Task& task)
{
    return checkFile(compiled, &intent, task);
}

} // namespace weir::verify
