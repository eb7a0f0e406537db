#include "verify/checker.h"

#include "verify/common/footprint.h"
#include "verify/common/npu_judge.h"
#include "verify/dataflow/dataflow.h"
#include "verify/dataflow/memory_plan.h"
#include "verify/read_file.h"

namespace weir::verify {
namespace {

Result<Findings> checkFile(const Model& compiled, const ExpectedAccesses* expected, const Task& task)
{
    // An export is checked while its compiler still holds all the commands.
    const Result<CompiledFile> file =
        readCompiledFile(compiled, task, expected != nullptr ? Decoding::ForEachReading : Decoding::Once);
    if (!file) {
        return fail(file.error());
    }
    FindingsLog log;
    checkMemoryPlan(compiled, *file, log);
    try {
        const bool areExecutable = file->judge == nullptr || file->judge->checkStreams(file->streams, log, task);
        if (areExecutable && expected != nullptr) {
            checkDataflow(compiled, *file, *expected, log, task);
        }
    } catch (const OverlapBudget::Exhausted&) {
        log.violation("stream-format", "The feature maps interleave too finely to be checked; checking stopped here.");
    }
    return log.take();
}

} // namespace

Result<Findings> checkStreams(const Model& compiled, const Task& task)
{
    return checkFile(compiled, nullptr, task);
}

Result<Findings> checkStreamsAndDataflow(const Model& compiled, const ExpectedAccesses& expected, const Task& task)
{
    return checkFile(compiled, &expected, task);
}

} // namespace weir::verify
