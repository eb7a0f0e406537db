#include "verify/compare/stand_ins.h"

#include "verify/data/random_values.h"

#include <algorithm>

namespace weir::verify {

InferenceHooks StandIns::hooksFor(int run)
{
    m_calls.clear();
    return {.standIn = [this, run](OperatorId id, const std::vector<BlobView>& inputs, const Error& why) {
        const Operator& op = m_model.operators[id];
        Invocation& call = m_calls.emplace_back(Invocation{id, op.typeName(), {}, why.message});
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const bool isConstant = exists(op.inputs[i]) && m_model.tensors[op.inputs[i]].isConstant();
            call.inputs.push_back(isConstant ? Blob() : Blob(inputs[i].begin(), inputs[i].end()));
        }
        std::vector<Blob> outputs;
        for (const TensorId output : op.outputs) {
            const Tensor& tensor = m_model.tensors[output];
            call.signature += fmt::format(" {} {}", nameOf(tensor.type), formatShape(tensor.shape));
            outputs.push_back(randomValues(tensor, std::uint64_t{1000} * run + outputs.size()));
        }
        return outputs;
    }};
}

std::vector<std::optional<StandIns::Invocation>> StandIns::takeCounterpartsOf(const std::vector<Invocation>& others)
{
    std::vector<std::optional<Invocation>> counterparts(others.size());
    // Equal inputs pair first, or an operator that the compiler dropped could take the counterpart of one that it kept.
    for (const bool needsSameInputs : {true, false}) {
        for (std::size_t i = 0; i < others.size(); ++i) {
            const auto found = std::ranges::find_if(m_calls, [&](const Invocation& own) {
                return own.signature == others[i].signature && own.inputs.size() == others[i].inputs.size() &&
                       (!needsSameInputs || own.inputs == others[i].inputs);
            });
            if (!counterparts[i] && found != m_calls.end()) {
                counterparts[i] = std::move(*found);
                m_calls.erase(found);
            }
        }
    }
    // Of calls that are just alike, there is no telling which stayed on the CPU, unless all did.
    for (std::size_t lone = 0; lone < others.size(); ++lone) {
        for (std::size_t i = 0; i < lone && !counterparts[lone]; ++i) {
            if (others[i].signature == others[lone].signature && others[i].inputs == others[lone].inputs) {
                counterparts[i].reset();
            }
        }
    }
    return counterparts;
}

} // namespace weir::verify
