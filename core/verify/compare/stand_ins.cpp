#include "verify/compare/stand_ins.h"

#include "verify/random_values.h"

#include <algorithm>

namespace weir::verify {

Hooks StandIns::hooksFor(int run)
{
    m_calls.clear();
    return {.standIn = [this, run](OperatorId id, const std::vector<BlobView>& inputs, const Error& why) {
        const Operator& op = m_model.operators[id];
        Call& call = m_calls.emplace_back(Call{id, op.typeName(), {}, why.message});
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

std::optional<StandIns::Call> StandIns::takeTwinOf(const Call& call)
{
    const auto isAlike = [&](const Call& own) {
        return own.signature == call.signature && own.inputs.size() == call.inputs.size();
    };
    auto found = std::find_if(m_calls.begin(), m_calls.end(),
                              [&](const Call& own) { return isAlike(own) && own.inputs == call.inputs; });
    found = found != m_calls.end() ? found : std::find_if(m_calls.begin(), m_calls.end(), isAlike);
    if (found == m_calls.end()) {
        return std::nullopt;
    }
    Call twin = std::move(*found);
    m_calls.erase(found);
    return twin;
}

} // namespace weir::verify
