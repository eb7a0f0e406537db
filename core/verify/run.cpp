#include "verify/run.h"

#include "verify/simulator/machine.h"

namespace weir::verify {

Result<std::vector<RunResult>> runEach(const Model& model, const std::vector<InputSet>& inputSets, const Task& task)
{
    const Result<std::unique_ptr<Machine>> machine = Machine::load(model, task);
    if (!machine) {
        return fail(machine.error());
    }
    std::vector<RunResult> results;
    for (const InputSet& inputs : inputSets) {
        (*machine)->reset();
        Result<RunResult> result = (*machine)->invoke(inputs, {}, task);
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
