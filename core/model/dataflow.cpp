#include "model/dataflow.h"

#include "model/validate.h"

#include <algorithm>

namespace weir {
namespace {

std::string whyUnwritten(const Model& model, TensorId tensor)
{
    for (const OperatorId id : model.operators.ids()) {
        const auto& outputs = model.operators[id].outputs;
        if (std::find(outputs.begin(), outputs.end(), tensor) != outputs.end()) {
            return fmt::format("before {} has written it: the graph has a cycle, or is out of order",
                               describe(model, id));
        }
    }
    return "which has no data and is never written";
}

} // namespace

Result<> checkDataflow(const Model& model)
{
    IdVector<TensorId, char> hasValue(model.tensors.size());
    for (const TensorId id : model.allInputs()) {
        if (model.tensors[id].isConstant() || std::exchange(hasValue[id], true)) {
            return fail("the graph's input, {}, is a constant or is listed twice", describe(model, id));
        }
    }
    const auto isReadable = [&](TensorId id) {
        return hasValue[id] || model.tensors[id].isConstant() || model.tensors[id].isVariable;
    };
    // Other compilers list tensors that pass between NPU operators on one side only, and aliases of state.
    const bool isCompiled = std::any_of(model.operators.begin(), model.operators.end(), isNpuOperator);
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        if (op.isDropped) {
            continue;
        }
        for (const TensorId input : op.inputs) {
            if (exists(input) && !isReadable(input) && !isNpuOperator(op)) {
                return fail("{} reads {}, {}", describe(model, id), describe(model, input), whyUnwritten(model, input));
            }
        }
        for (const TensorId output : op.outputs) {
            if (model.tensors[output].isConstant() || (std::exchange(hasValue[output], true) && !isCompiled)) {
                return fail("{} writes {}, which already has a value", describe(model, id), describe(model, output));
            }
        }
    }
    for (const TensorId id : model.allOutputs()) {
        if (!isReadable(id)) {
            return fail("the graph's output, {}, is never written", describe(model, id));
        }
    }
    return {};
}

} // namespace weir
