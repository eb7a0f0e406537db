#include "verify/run.h"

#include "verify/read_file.h"
#include "verify/runtime/simulated_runtime.h"

namespace weir::verify {

Result<std::vector<RunResult>> runEach(const Model& model, const std::vector<InputSet>& inputSets, const Task& task)
{
    const Result<std::unique_ptr<SimulatedRuntime>> runtime =
        readCompiledFile(model, task).and_then([&](CompiledFile file) {
            return SimulatedRuntime::load(model, std::move(file));
        });
    if (!runtime) {
        return fail(runtime.error());
    }
    std::vector<RunResult> results;
    for (const InputSet& inputs : inputSets) {
        (*runtime)->reset();
        Result<RunResult> result = (*runtime)->invoke(inputs, {}, task);
        if (!result) {
            return fail(result.error());
        }
        results.push_back(std::move(*result));
    }
    return results;
}

Result<RunResult> run(const Model& model, const InputSet& inputs, const Task& task)
{
    return runEach(model, {inputs}, task).map([](std::vector<RunResult> results) { return std::move(results[0]); });
}

} // namespace weir::verify
