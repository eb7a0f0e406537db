#pragma once

#include "verify/checker.h"
#include "verify/inputs.h"

namespace weir::verify {

struct RunResult {
    std::vector<Blob> outputs; ///< In the order of the model's. They mean nothing if there are violations.
    /// What the simulator met, such as a read of bytes that nothing wrote. It does not apply the checker's rules.
    Findings findings;
};

/// One inference from reset state: of a compiled model on the simulator, of any other on the reference kernels.
/// Fails if the inputs do not match the model, or a CPU operator has no reference kernel.
[[nodiscard]] Result<RunResult> run(const Model& model, const InputSet& inputs, const Task& task = {});

/// The same for several sets of inputs, each from reset state. Weights are decoded only once.
[[nodiscard]] Result<std::vector<RunResult>> runEach(const Model& model, const std::vector<InputSet>& inputSets,
                                                     const Task& task = {});

} // namespace weir::verify
