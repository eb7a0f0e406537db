#include "formats/tflite/quirks.h"

#include "model/validate.h"

#include <algorithm>
#include <map>

namespace weir::tflite {
namespace {

/// Files give a list of no elements, such as the shape of a scalar, neither data nor a producer.
void makeEmptyListsConstant(Model& graph)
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
void trimConstants(Model& graph)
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

} // namespace

void allowForQuirks(Model& graph)
{
    makeEmptyListsConstant(graph);
    if (std::any_of(graph.operators.begin(), graph.operators.end(), isNpuOperator)) {
        trimConstants(graph);
    }
}

} // namespace weir::tflite
