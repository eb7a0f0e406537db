#include "analyse/macs.h"

#include "model/shapes.h"
#include "model/tosa.h"

namespace weir::analyse {

std::int64_t macsOf(const Model& graph, const Operator& op)
{
    const auto input = [&](int position) -> const Tensor& { return graph.tensors[op.input(position)]; };
    const auto results = [&] { return graph.tensors[op.outputs.front()].elements(); };
    // Every index of a filter's `axis` has the same number of weights.
    const auto weightsForEach = [&](int axis) { return input(1).elements() / std::max(1, input(1).shape.at(axis)); };
    switch (op.code) {
    case OpCode::Tosa: {
        const tosa::Node& node = op.tosaLayer->main();
        return tosa::isConvolution(node.op) || node.op == tosa::Op::MatMul ? tosa::stepsOf(graph, node) : 0;
    }
    case OpCode::Conv2D:
    case OpCode::FullyConnected: return results() * weightsForEach(0);
    case OpCode::DepthwiseConv2D: return results() * weightsForEach(3);
    case OpCode::TransposeConv: return input(2).elements() * weightsForEach(3);
    case OpCode::BatchMatmul: return results() * input(0).shape.rbegin()[op.options.adjointLeft ? 1 : 0];
    case OpCode::UnidirectionalSequenceLstm:
        return results() * lstm::gates * (input(0).shape.back() + input(lstm::firstRecurrentWeights).shape.back());
    default: return 0;
    }
}

std::int64_t macsOf(const program::Kernel& kernel)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    if (!program::hasWeights(kind) && kind != program::KernelKind::MatrixProduct) {
        return 0;
    }
    const std::int64_t taps = std::int64_t{kernel.window.y.taps} * kernel.window.x.taps;
    return kernel.size.elements() * taps * (program::sumsOverDepth(kind) ? kernel.ifmDepth : 1);
}

} // namespace weir::analyse
