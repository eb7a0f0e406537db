#include "edit/wiring.h"

#include <algorithm>

namespace weir::edit {

std::vector<OperatorId> liveOperatorsOf(const Model& model)
{
    std::vector<OperatorId> operators;
    for (const OperatorId id : model.subgraph(0).operators) {
        if (!model.operators[id].isDropped) {
            operators.push_back(id);
        }
    }
    return operators;
}

std::vector<OperatorId> readersOf(const Model& model, TensorId tensor)
{
    std::vector<OperatorId> readers = liveOperatorsOf(model);
    std::erase_if(readers, [&](OperatorId id) { return std::ranges::count(model.operators[id].inputs, tensor) == 0; });
    return readers;
}

OperatorId writerOf(const Model& model, TensorId tensor)
{
    for (const OperatorId id : liveOperatorsOf(model)) {
        if (std::ranges::count(model.operators[id].outputs, tensor) > 0) {
            return id;
        }
    }
    return none<OperatorId>;
}

std::set<TensorId> withDescendants(const Model& model, const std::vector<TensorId>& tensors)
{
    std::set<TensorId> found(tensors.begin(), tensors.end());
    for (const OperatorId id : liveOperatorsOf(model)) {
        const Operator& op = model.operators[id];
        if (std::ranges::any_of(op.inputs, [&](TensorId input) { return found.contains(input); })) {
            found.insert(op.outputs.begin(), op.outputs.end());
        }
    }
    return found;
}

void setShape(Tensor& tensor, Shape shape)
{
    tensor.shape = std::move(shape);
    tensor.shapeSignature.reset();
    tensor.statedShape.reset();
}

} // namespace weir::edit
