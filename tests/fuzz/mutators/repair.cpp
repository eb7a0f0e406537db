#include "fuzz/mutators/mutators.h"

#include "model/shapes.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::fuzz {
namespace {

template <typename T>
std::vector<T> repeatedTo(std::size_t count, const std::vector<T>& values)
{
    std::vector<T> repeated(count);
    for (std::size_t i = 0; i < count && !values.empty(); ++i) {
        repeated[i] = values[i % values.size()];
    }
    return repeated;
}

void repairTensor(Tensor& tensor)
{
    constexpr Bytes largestConstant = 40'000;
    if (!checkShape(tensor) || tensor.bytes() > largestConstant) {
        return;
    }
    if (tensor.isConstant() && std::ssize(*tensor.data) != tensor.bytes()) {
        tensor.data = share(repeatedTo(tensor.bytes(), *tensor.data));
    }
    Quantisation& quantisation = tensor.quantisation;
    if (quantisation.scales.size() > 1 && quantisation.axis >= 0 && quantisation.axis < std::ssize(tensor.shape)) {
        const int count = std::min<int>(tensor.shape[quantisation.axis], largestConstant);
        quantisation.scales = repeatedTo(count, quantisation.scales);
        quantisation.zeroPoints = repeatedTo(count, quantisation.zeroPoints);
    }
    for (std::int64_t& zeroPoint : quantisation.zeroPoints) {
        zeroPoint = isInteger(tensor.type) ? rangeOf(tensor.type).clamp(zeroPoint) : zeroPoint;
    }
}

/// Makes a layer's weights as deep as its input, and its biases as many as its weights' channels.
void fitWeights(Model& graph, const Operator& op)
{
    const bool isDepthwise = op.code == OpCode::DepthwiseConv2D;
    const bool isLayer = isDepthwise || op.code == OpCode::Conv2D || op.code == OpCode::FullyConnected;
    if (!isLayer || !exists(op.input(0)) || !exists(op.input(1))) {
        return;
    }
    const Shape& input = graph.tensors[op.input(0)].shape;
    Tensor& weights = graph.tensors[op.input(1)];
    if (input.empty() || weights.shape.empty()) {
        return;
    }
    weights.shape.back() = input.back();
    repairTensor(weights);
    if (exists(op.input(2))) {
        graph.tensors[op.input(2)].shape = {isDepthwise ? weights.shape.back() : weights.shape.front()};
        repairTensor(graph.tensors[op.input(2)]);
    }
}

bool hasSoundTensors(const Model& graph, const Operator& op)
{
    const auto isSound = [&](TensorId id) { return !exists(id) || checkTensor(graph.tensors[id]).has_value(); };
    return std::all_of(op.inputs.begin(), op.inputs.end(), isSound) &&
           std::all_of(op.outputs.begin(), op.outputs.end(), isSound) && !Operands(graph, op).hasOpaqueTensor();
}

/// Whether it now agrees with its inputs.
bool fitOutputs(Model& graph, const Operator& op)
{
    if (!hasSoundTensors(graph, op)) {
        return false;
    }
    if (checkOperands({graph, op})) {
        return true;
    }
    const auto shapes = inferShapes({graph, op});
    for (std::size_t i = 0; shapes && i < std::min(shapes->size(), op.outputs.size()); ++i) {
        graph.tensors[op.outputs[i]].shape = (*shapes)[i];
    }
    return shapes.has_value();
}

} // namespace

void repair(Model& graph)
{
    std::for_each(graph.tensors.begin(), graph.tensors.end(), repairTensor);
    for (const Operator& op : graph.operators) {
        if (fitOutputs(graph, op) || !exists(op.input(0))) {
            continue;
        }
        fitWeights(graph, op);
        for (const TensorId output : fitOutputs(graph, op) ? std::vector<TensorId>() : op.outputs) {
            graph.tensors[output].type = graph.tensors[op.input(0)].type;
            repairTensor(graph.tensors[output]);
        }
        fitOutputs(graph, op);
    }
}

} // namespace weir::fuzz
