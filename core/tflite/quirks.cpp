#include "tflite/quirks.h"

#include "model/shapes.h"
#include "model/validate.h"

#include <algorithm>
#include <map>

namespace weir::tflite {
namespace {

/// Files give a list of no elements, such as the shape of a scalar, neither data nor a producer.
void makeEmptyListsConstant(Subgraph& graph)
{
    std::vector<TensorId> written = graph.inputs;
    for (const Operator& op : graph.operators) {
        written.insert(written.end(), op.outputs.begin(), op.outputs.end());
    }
    std::sort(written.begin(), written.end());
    for (const TensorId id : graph.tensors.ids()) {
        Tensor& tensor = graph.tensors[id];
        const bool isEmpty = std::find(tensor.shape.begin(), tensor.shape.end(), 0) != tensor.shape.end();
        if (isEmpty && !tensor.isVariable && !std::binary_search(written.begin(), written.end(), id)) {
            tensor.data = share({});
        }
    }
}

/// Other compilers leave some buffers longer than their shapes, and the runtimes go by the shape.
void trimConstants(Subgraph& graph)
{
    std::map<SharedBlob, SharedBlob> trimmed;
    for (Tensor& tensor : graph.tensors) {
        const bool isPlain = tensor.isConstant() && !tensor.isOpaque && bitsOf(tensor.type) > 0 && checkShape(tensor);
        if (isPlain && std::ssize(*tensor.data) > tensor.bytes()) {
            SharedBlob& bytes = trimmed[tensor.data];
            bytes = bytes ? bytes : share({tensor.data->begin(), tensor.data->begin() + tensor.bytes()});
            tensor.data = bytes;
        }
    }
}

/// A converter writes 1 for a size that depends on the data, as after WHERE. Only the runtime can know such a tensor.
void hideDynamicShapes(const wire::SubGraph& stored, Subgraph& graph)
{
    for (const TensorId id : graph.tensors.ids()) {
        const auto signature = valuesOf(stored.tensors()->Get(indexOf(id))->shape_signature());
        graph.tensors[id].isDynamic = std::find(signature.begin(), signature.end(), -1) != signature.end();
    }
    const auto isDynamic = [&](TensorId id) { return graph.tensors[id].isDynamic; };
    IdVector<TensorId, char> soundness;
    for (const Tensor& tensor : graph.tensors) {
        soundness.add(checkTensor(tensor).has_value());
    }
    const auto isSound = [&](TensorId id) { return soundness.has(id) && soundness[id]; };
    for (const Operator& op : graph.operators) {
        const bool mayBeDynamic =
            std::all_of(op.outputs.begin(), op.outputs.end(), isSound) &&
            std::any_of(op.outputs.begin(), op.outputs.end(), isDynamic) &&
            std::all_of(op.inputs.begin(), op.inputs.end(), [&](TensorId id) { return !exists(id) || isSound(id); });
        if (const Operands operands(graph, op);
            mayBeDynamic && (operands.hasOpaqueTensor() || !checkOperands(operands))) {
            for (const TensorId id : op.outputs) {
                graph.tensors[id].isOpaque = true;
            }
        }
    }
}

} // namespace

void allowForQuirks(const wire::SubGraph& stored, Subgraph& graph)
{
    makeEmptyListsConstant(graph);
    if (std::any_of(graph.operators.begin(), graph.operators.end(), isNpuOperator)) {
        trimConstants(graph);
    }
    hideDynamicShapes(stored, graph);
}

} // namespace weir::tflite
