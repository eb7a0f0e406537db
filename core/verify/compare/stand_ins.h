#pragma once

#include "verify/simulator/machine.h"

namespace weir::verify {

/// Takes the place of the operators of one model that Weir cannot run. The same operator gets the same made-up outputs
/// in the source and in the compiled model, so what lies before it and what lies after it can each still be compared.
class StandIns {
public:
    struct Call {
        OperatorId op;
        std::string signature; ///< Its type and its outputs' types and shapes, which compiling does not change.
        std::vector<Blob> inputs;
        std::string reason;
    };

    explicit StandIns(const Model& model) : m_model(model) {}

    /// Forgets the calls so far. The hooks refer to this object.
    [[nodiscard]] Hooks hooksFor(int run);

    [[nodiscard]] const std::vector<Call>& calls() const { return m_calls; }

    /// For each call in the other model, removes and returns the one that is most like it, if any has its signature.
    [[nodiscard]] std::vector<std::optional<Call>> takeTwinsOf(const std::vector<Call>& others);

private:
    const Model& m_model;
    std::vector<Call> m_calls;
};

} // namespace weir::verify
