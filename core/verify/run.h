#pragma once

#include "base/task.h"
#include "verify/data/inputs.h"
#include "verify/runtime/run_result.h"

namespace weir::verify {

/// One inference from reset state: of a compiled model on the simulator, of any other on the reference kernels.
/// Fails if the inputs do not match the model, or a CPU operator has no reference kernel.
[[nodiscard]] Result<RunResult> run(const Model& model, const InputSet& inputs, const Task& task = {});

/// The same for several sets of inputs, each from reset state. Weights are decoded only once.
[[nodiscard]] Result<std::vector<RunResult>> runEach(const Model& model, const std::vector<InputSet>& inputSets,
                                                     const Task& task = {});

} // namespace weir::verify
