#include "model/limits.h"
#include "model/shape_rules.h"
#include "model/window.h"

#include <array>

namespace weir::shape_rules {
namespace {

std::array<AxisWindow, 2> checkedWindows(const Options& options, int height, int width)
{
    const std::array<AxisWindow, 2> windows = {
        {{height, options.strideHeight, options.dilationHeight}, {width, options.strideWidth, options.dilationWidth}}};
    for (const AxisWindow& window : windows) {
        for (const auto& [value, what] : {std::pair<std::int64_t, const char*>{window.kernel, "kernel size"},
                                          {window.stride, "stride"},
                                          {window.dilation, "dilation"}}) {
            require(value >= 1 && value <= limits::windowSize, "its {} is {}, but must be from 1 to {}", what, value,
                    limits::windowSize);
        }
        require(window.reach() <= limits::tensorElements, "its dilated kernel spans {} positions", window.reach());
    }
    return windows;
}

Shape windowedShape(const Operands& op, const Shape& input, int height, int width, int depth)
{
    const auto [rows, columns] = checkedWindows(op.options(), height, width);
    const PaddingMode mode = op.options().padding;
    return {input[0], padAxis(input[1], rows, mode).outputs, padAxis(input[2], columns, mode).outputs, depth};
}

/// Returns the number of output channels.
int checkChannels(const Operands& op, int channelAxis, int biasPosition)
{
    const Tensor& weights = op.input(1);
    const int channels = weights.shape[channelAxis];
    require(weights.elements() > 0, "it has no weights");
    require(weights.quantisation.scales.size() <= 1 || weights.quantisation.axis == channelAxis,
            "its weights have a scale for each index of axis {}, but their output channels are axis {}",
            weights.quantisation.axis, channelAxis);
    if (op.has(biasPosition)) {
        const std::int64_t biases = op.input(biasPosition).elements();
        require(biases == channels, "it has {} biases for {} output channels", biases, channels);
    }
    return channels;
}

Shape convolutionShape(const Operands& op)
{
    const Shape& input = shapeOfRank(op, 0, 4);
    const Shape& weights = shapeOfRank(op, 1, 4);
    const bool isDepthwise = op.code() == OpCode::DepthwiseConv2D;
    const int channels = checkChannels(op, isDepthwise ? 3 : 0, 2);
    const int depth = input[3];
    const bool fits = depth > 0 && (isDepthwise ? weights[0] == 1 && channels % depth == 0
                                                : depth % weights[3] == 0 && channels % (depth / weights[3]) == 0);
    require(fits, "its weights, {}, do not suit an input of depth {}", formatShape(weights), depth);
    return windowedShape(op, input, weights[1], weights[2], channels);
}

Shape transposedConvolutionShape(const Operands& op)
{
    const Shape& input = shapeOfRank(op, 2, 4);
    const Shape& weights = shapeOfRank(op, 1, 4);
    const int channels = checkChannels(op, 0, 3);
    require(weights[3] == input[3], "its weights, {}, do not suit an input of depth {}", formatShape(weights),
            input[3]);
    checkedWindows(op.options(), weights[1], weights[2]);
    const Shape size = op.knows(0) ? op.parameters(0, 4) : op.output().shape;
    require(size.size() == 4, "its output is {}, where 4 axes are needed", formatShape(size));
    return {input[0], axisSize(size[1]), axisSize(size[2]), channels};
}

Shape denseShape(const Operands& op)
{
    const Shape& weights = shapeOfRank(op, 1, 2);
    const int channels = checkChannels(op, 0, 2);
    const std::int64_t elements = op.input(0).elements();
    require(elements % weights[1] == 0, "its input, {}, is not rows of {} values", formatShape(op.shape(0)),
            weights[1]);
    if (op.options().keepDims && !op.shape(0).empty() && op.shape(0).back() == weights[1]) {
        Shape shape = op.shape(0);
        shape.back() = channels;
        return shape;
    }
    return {axisSize(elements / weights[1]), channels};
}

Shape matrixProductShape(const Operands& op)
{
    Shape left = op.shape(0);
    Shape right = op.shape(1);
    require(left.size() >= 2 && right.size() >= 2, "its inputs are not matrices");
    const auto takeMatrix = [](Shape& shape, bool adjoint) {
        const std::pair matrix(shape[shape.size() - (adjoint ? 1 : 2)], shape[shape.size() - (adjoint ? 2 : 1)]);
        shape.resize(shape.size() - 2);
        return matrix;
    };
    const auto [rows, leftInner] = takeMatrix(left, op.options().adjointLeft);
    const auto [rightInner, columns] = takeMatrix(right, op.options().adjointRight);
    auto shape = broadcastShape(left, right);
    require(shape && leftInner == rightInner, "its inputs, {} and {}, cannot be multiplied", formatShape(op.shape(0)),
            formatShape(op.shape(1)));
    shape->insert(shape->end(), {rows, columns});
    return *shape;
}

Shape resizedShape(const Operands& op)
{
    const Shape& input = shapeOfRank(op, 0, 4);
    requireSameType(op.input(0), op.output());
    const Shape& stated = op.output().shape;
    require(op.knows(1) || stated.size() == 4, "its output is {}, where 4 axes are needed", formatShape(stated));
    const Shape size = op.knows(1) ? op.parameters(1, 2) : Shape{stated[1], stated[2]};
    require(size[0] > 0 && size[1] > 0 && input[1] > 0 && input[2] > 0, "it resizes {}x{} to {}x{}", input[1], input[2],
            size[0], size[1]);
    return {input[0], size[0], size[1], input[3]};
}

Shape lstmShape(const Operands& op)
{
    const Shape& input = shapeOfRank(op, 0, 3);
    const int batch = input[op.options().timeMajor ? 1 : 0];
    const int cells = shapeOfRank(op, lstm::firstWeights + lstm::gates - 1, 2)[0];
    const int outputs = op.has(lstm::projection) ? shapeOfRank(op, lstm::projection, 2)[0] : cells;
    const auto requireShape = [&](int position, const Shape& shape) {
        require(op.shape(position) == shape, "input {} is {}, where {} is needed", position,
                formatShape(op.shape(position)), formatShape(shape));
    };
    // Without an input gate of its own, it uses the complement of the forget gate.
    for (int gate = op.has(lstm::firstWeights) ? 0 : 1; gate < lstm::gates; ++gate) {
        requireShape(lstm::firstWeights + gate, {cells, input[2]});
        requireShape(lstm::firstRecurrentWeights + gate,
                     op.options().diagonalRecurrence ? Shape{cells} : Shape{cells, outputs});
        requireShape(lstm::firstBias + gate, {cells});
    }
    for (const auto& [position, width] : {std::pair(lstm::hiddenState, outputs), std::pair(lstm::cellState, cells)}) {
        require(op.input(position).isVariable, "its state, input {}, is not a variable", position);
        require(op.input(position).elements() == std::int64_t{batch} * width,
                "its state, input {}, is {}, where {}x{} is needed", position, formatShape(op.shape(position)), batch,
                width);
    }
    return {input[0], input[1], outputs};
}

} // namespace

Shapes ofLayer(const Operands& op)
{
    switch (op.code()) {
    case OpCode::Conv2D:
    case OpCode::DepthwiseConv2D: return {convolutionShape(op)};
    case OpCode::TransposeConv: return {transposedConvolutionShape(op)};
    case OpCode::FullyConnected:
        // With shuffled weights, a second output is the kernel's work space.
        return op.options().shuffledWeights && op.outputCount() == 2 ? Shapes{denseShape(op), op.output(1).shape}
                                                                     : Shapes{denseShape(op)};
    case OpCode::BatchMatmul: return {matrixProductShape(op)};
    case OpCode::AveragePool2D:
    case OpCode::MaxPool2D:
    case OpCode::L2Pool2D: {
        const Shape& input = shapeOfRank(op, 0, 4);
        requireSameType(op.input(0), op.output());
        return {windowedShape(op, input, op.options().filterHeight, op.options().filterWidth, input[3])};
    }
    case OpCode::ResizeBilinear:
    case OpCode::ResizeNearestNeighbor: return {resizedShape(op)};
    case OpCode::UnidirectionalSequenceLstm: return {lstmShape(op)};
    default: return {};
    }
}

} // namespace weir::shape_rules
