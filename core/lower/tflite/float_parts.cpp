#include "lower/tflite/float_parts.h"

#include "lower/tflite/rule.h"
#include "model/calls.h"

#include <algorithm>
#include <functional>

namespace weir::lower::tflite {

void explainFloatParts(const Model& model, IdVector<OperatorId, Outcome>& outcomes)
{
    IdVector<TensorId, bool> isAtEnd(model.tensors.size());
    IdVector<TensorId, bool> isAtCall(model.tensors.size());
    const auto isFloat = [&](TensorId id) {
        return exists(id) && !isInteger(model.tensors[id].type) && !model.tensors[id].isConstant();
    };
    const auto floatsOf = [&](std::vector<TensorId> ids, const std::vector<TensorId>& more) {
        ids.insert(ids.end(), more.begin(), more.end());
        std::erase_if(ids, std::not_fn(isFloat));
        return ids;
    };
    const std::vector<int> entryPoints = entryPointsOf(model);
    for (int index = 0; index < model.subgraphCount(); ++index) {
        for (const TensorId id : floatsOf(model.subgraph(index).inputs, model.subgraph(index).outputs)) {
            (std::ranges::binary_search(entryPoints, index) ? isAtEnd : isAtCall)[id] = true;
        }
    }
    for (const Operator& op : model.operators) {
        for (const TensorId id : calleesOf(op).empty() ? std::vector<TensorId>() : floatsOf(op.inputs, op.outputs)) {
            isAtCall[id] = true;
        }
    }
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        const std::vector<TensorId> floats = floatsOf(op.inputs, op.outputs);
        const auto anyIs = [&](const IdVector<TensorId, bool>& flags) {
            return std::ranges::any_of(floats, [&](TensorId operand) { return flags[operand]; });
        };
        CpuReason& reason = outcomes[id].reason;
        if (reason.rule == integerOperandsRule && !floats.empty() && !anyIs(isAtEnd)) {
            reason.remedy =
                anyIs(isAtCall)
                    ? "The converter passes floats to and from IF and WHILE. Unroll the loop, or compute both "
                      "branches and select."
                    : "The converter left this part in float. Write it with operators that it can quantise, "
                      "or as a function of one tensor, which becomes a table.";
        }
    }
}

} // namespace weir::lower::tflite
