#pragma once

#include "verify/runtime/simulated_runtime.h"

namespace weir::verify {

/// Takes the place of the operators of one model that Weir cannot run. The same operator gets the same made-up outputs
/// in the source and in the compiled model, so what lies before it and what lies after it can each still be compared.
class StandIns {
public:
    struct Invocation {
        OperatorId op;
        std::string signature; ///< Its type and its outputs' types and shapes, which compiling does not change.
        std::vector<Blob> inputs;
        std::string reason;
    };

    explicit StandIns(const Model& model) : m_model(model) {}

    /// Forgets the calls so far. The hooks refer to this object.
    [[nodiscard]] InferenceHooks hooksFor(int run);

    [[nodiscard]] const std::vector<Invocation>& calls() const { return m_calls; }

    /// For each call in the other model, removes and returns the one that is most like it, if any has its signature.
    [[nodiscard]] std::vector<std::optional<Invocation>> takeCounterpartsOf(const std::vector<Invocation>& others);

private:
    const Model& m_model;
    std::vector<Invocation> m_calls;
};

} // namespace weir::verify
