#include "model/work.h"

#include "model/shapes.h"
#include "model/tosa.h"

#include <algorithm>
#include <set>

namespace weir {
namespace {

constexpr double workPerOperator = 20'000;
constexpr double workPerElement = 100;
constexpr double workPerTap = 32;
constexpr double workPerFloatProduct = 8;
constexpr double workPerWideProduct = 8;

/// What each element of the output costs beyond being written.
double workPerResult(const Model& graph, const Operator& op)
{
    const auto sizeOf = [&](int input, int axis) -> double {
        const Shape absent;
        const Shape& shape = exists(op.input(input)) ? graph.tensors[op.input(input)].shape : absent;
        const auto position = axis < 0 ? std::ssize(shape) + axis : axis;
        return position >= 0 && position < std::ssize(shape) ? shape[position] : 1;
    };
    const double product = isInteger(graph.tensors[op.outputs.front()].type) ? 1 : workPerFloatProduct;
    const Options& options = op.options;
    using enum OpCode;
    switch (op.code) {
    case Conv2D:
    case TransposeConv: return sizeOf(1, 1) * sizeOf(1, 2) * (product * sizeOf(1, 3) + workPerTap / sizeOf(1, 0));
    case DepthwiseConv2D: return sizeOf(1, 1) * sizeOf(1, 2) * (product + workPerTap / sizeOf(1, 3));
    case FullyConnected: return product * sizeOf(1, 1);
    case BatchMatmul: return product * sizeOf(0, options.adjointLeft ? -2 : -1);
    case UnidirectionalSequenceLstm:
        return workPerFloatProduct * lstm::gates * (sizeOf(0, 2) + sizeOf(lstm::firstWeights + 1, 0));
    case LocalResponseNormalization: return workPerTap * std::clamp(2.0 * options.radius, 0.0, sizeOf(0, -1));
    case AveragePool2D:
    case L2Pool2D:
    case MaxPool2D:
        return workPerTap * std::clamp<double>(options.filterHeight, 0, sizeOf(0, 1)) *
               std::clamp<double>(options.filterWidth, 0, sizeOf(0, 2));
    default: return 0;
    }
}

double workOfNode(const Model& graph, const tosa::Node& node)
{
    double work = workPerOperator + workPerWideProduct * static_cast<double>(tosa::stepsOf(graph, node));
    for (const auto* operands : {&node.inputs, &node.outputs}) {
        for (const TensorId id : *operands) {
            work += workPerElement * static_cast<double>(graph.tensors[id].elements());
        }
    }
    return work;
}

} // namespace

double workOf(const Model& graph, const Operator& op)
{
    if (op.tosaLayer) {
        double work = 0;
        for (const tosa::Node& node : op.tosaLayer->nodes) {
            work += workOfNode(graph, node);
        }
        return work;
    }
    const bool readsValues = op.code != OpCode::Shape && op.code != OpCode::Rank;
    double elements = 0;
    for (const TensorId id : op.inputs) {
        elements += exists(id) && readsValues ? static_cast<double>(graph.tensors[id].elements()) : 0;
    }
    for (const TensorId id : op.outputs) {
        elements += static_cast<double>(graph.tensors[id].elements());
    }
    const double results = op.outputs.empty() ? 0 : static_cast<double>(graph.tensors[op.outputs.front()].elements());
    const bool computes = results > 0 && !Operands(graph, op).hasOpaqueTensor();
    return workPerOperator + workPerElement * elements + (computes ? results * workPerResult(graph, op) : 0);
}

double workOf(const Model& model, const Subgraph& graph)
{
    double work = 0;
    for (const OperatorId id : graph.operators) {
        work += isNpuOperator(model.operators[id]) ? 0 : workOf(model, model.operators[id]);
    }
    return work;
}

Bytes constantBytesOf(const Model& graph)
{
    std::set<const Blob*> seen;
    Bytes bytes = 0;
    for (const Tensor& tensor : graph.tensors) {
        bytes += tensor.isConstant() && seen.insert(tensor.data.get()).second ? std::ssize(*tensor.data) : 0;
    }
    return bytes;
}

} // namespace weir
