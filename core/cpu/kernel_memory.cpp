// The sizes are those of docs/hardware/runtime.md, "What each operator needs".
#include "cpu/kernel_memory.h"

#include "cpu/kernels.h"
#include "formats/tflite/runtime_data.h"
#include "model/operands.h"

#include <algorithm>

namespace weir::cpu {
namespace {

/// Stops far above any memory, so that no file can overflow a sum of these.
Bytes productOf(std::initializer_list<Bytes> factors)
{
    constexpr double most = 1e12;
    double product = 1;
    for (const Bytes factor : factors) {
        product = std::clamp(product * static_cast<double>(factor), 0.0, most);
    }
    return static_cast<Bytes>(product);
}

/// A negative axis counts from the end.
Bytes sizeAlong(const Tensor& tensor, int axis)
{
    return tensor.shape[Operands::resolveAxis(axis, tensor.shape.size())];
}

/// A kernel that corrects its output's shape keeps a copy.
Bytes dimsBytes(const Tensor& tensor)
{
    return 4 + 4 * std::ssize(tensor.shape);
}

bool isQuantised(const Tensor& tensor)
{
    return tensor.type == DataType::Int8 || tensor.type == DataType::Int16;
}

/// CMSIS-NN's columns for four output pixels.
Bytes columnBytes(Bytes bytesUnderWindow)
{
    return 4 * roundUp(bytesUnderWindow, 16);
}

void addUnpackedWeights(KernelMemory& memory, const Tensor& filter)
{
    if (filter.type == DataType::Int4) {
        memory.workBuffers.push_back(filter.elements());
    }
}

/// A multiplier and a shift for each output channel.
std::vector<Bytes> channelScales(Bytes channels)
{
    return {4 * channels, 4 * channels};
}

/// CMSIS-NN's int8 convolution of a single row copies only its padded ends. 0 if it does not take this one.
Bytes rowEndBytes(const Operands& op)
{
    const Bytes depth = sizeAlong(op.input(0), 3);
    const Bytes width = sizeAlong(op.input(1), 2);
    const Bytes stride = op.options().strideWidth;
    if (sizeAlong(op.input(0), 1) != 1 || sizeAlong(op.input(1), 1) != 1 || op.options().dilationWidth != 1 ||
        stride < 1 || stride * depth % 4 != 0) {
        return 0;
    }
    const Bytes outputs = sizeAlong(op.output(), 2);
    const Bytes padding = (outputs - 1) * stride + width - sizeAlong(op.input(0), 2);
    const Bytes left = std::max<Bytes>(padding / 2, 0);
    const Bytes right = left + padding % 2;
    const Bytes outputsAtRight = right == 0 ? 0 : std::max<Bytes>(ceilDiv(right, stride), 1);
    if (ceilDiv(left, stride) + outputsAtRight > outputs) {
        return 0;
    }
    return productOf({depth, width + std::max(left, right == left ? 0 : outputsAtRight - 1)});
}

/// CMSIS-NN's work buffer for a quantised convolution.
Bytes convolutionWorkBytes(const Operands& op, bool isGrouped)
{
    const Bytes window = sizeAlong(op.input(1), 1) * sizeAlong(op.input(1), 2);
    const Bytes underWindow = productOf({window, sizeAlong(op.input(0), 3)});
    if (op.input(0).type != DataType::Int8) {
        return columnBytes(2 * underWindow);
    }
    if (isGrouped) {
        return columnBytes(underWindow);
    }
    if (window == 1 && op.options().dilationHeight == 1 && op.options().dilationWidth == 1) {
        return 0;
    }
    const Bytes ends = op.input(1).type == DataType::Int8 ? rowEndBytes(op) : 0;
    return ends > 0 ? ends : columnBytes(underWindow);
}

Bytes depthwiseWorkBytes(const Operands& op)
{
    const Tensor& input = op.input(0);
    const Bytes channels = sizeAlong(op.output(), -1);
    if (input.type != DataType::Int8) {
        return 0;
    }
    if (sizeAlong(input, 3) == 1 && channels > 1) {
        // It becomes a convolution, with a transposed copy of the filter.
        return op.input(1).elements() + convolutionWorkBytes(op, false);
    }
    const bool isOptimised = sizeAlong(input, 3) == channels && sizeAlong(input, 0) == 1 &&
                             op.options().dilationHeight == 1 && op.options().dilationWidth == 1;
    return isOptimised ? 496 * sizeAlong(op.input(1), 1) * sizeAlong(op.input(1), 2) : 0;
}

KernelMemory convolutionMemory(const Operands& op, bool isCmsis)
{
    KernelMemory memory = {28, isCmsis ? 60 : 56};
    if (!isCmsis || isQuantised(op.input(0))) {
        memory.kept = channelScales(sizeAlong(op.output(), -1));
    }
    if (!isCmsis) {
        addUnpackedWeights(memory, op.input(1));
    } else if (isQuantised(op.input(0))) {
        const Bytes bytes = op.code() == OpCode::Conv2D
                                ? convolutionWorkBytes(op, sizeAlong(op.input(1), 3) != sizeAlong(op.input(0), 3))
                                : depthwiseWorkBytes(op);
        memory.workBuffers.assign(bytes > 0 ? 1 : 0, bytes);
    }
    return memory;
}

KernelMemory transposeConvMemory(const Operands& op, bool isCmsis)
{
    const Tensor& filter = op.input(1);
    const Tensor& input = op.input(2);
    const Bytes channels = sizeAlong(op.output(), -1);
    KernelMemory memory = {16, isCmsis ? 76 : 72, channelScales(channels)};
    if (isCmsis && input.type == DataType::Int8) {
        const Bytes height = sizeAlong(filter, 1);
        const Bytes width = sizeAlong(filter, 2);
        const Bytes depth = sizeAlong(filter, 3);
        const Bytes strideX = op.options().strideWidth;
        const Bytes strideY = op.options().strideHeight;
        const Bytes columns = (sizeAlong(input, 2) - 1) * strideX + std::max(width, strideY);
        const bool isReversed = depth > 16 && strideX <= 2 && strideY <= 2;
        memory.workBuffers = {isReversed ? columnBytes(height * width * depth)
                                         : productOf({4, channels, columns, std::max(height, strideY)}),
                              isReversed ? filter.elements() : 0};
    } else if (isQuantised(input)) {
        memory.workBuffers = {4 * op.output().bytes()};
    }
    return memory;
}

KernelMemory fullyConnectedMemory(const Operands& op, bool isCmsis)
{
    const Tensor& filter = op.input(1);
    const Bytes channels = sizeAlong(filter, 0);
    const bool isPerChannel = filter.quantisation.scales.size() > 1;
    KernelMemory memory = {5, isCmsis ? 72 : 48};
    if (isPerChannel) {
        memory.kept = channelScales(channels);
    }
    if (!isCmsis) {
        addUnpackedWeights(memory, filter);
    } else if (op.input(0).type == DataType::Int8 && filter.type != DataType::Int4) {
        const bool isFlat = op.output().shape.size() > 2 && sizeAlong(filter, -1) % 4 == 0;
        const bool isConstant = filter.isConstant() && (!op.has(2) || op.input(2).isConstant());
        if (!isFlat) {
            (isConstant ? memory.kept : memory.workBuffers).push_back(4 * channels);
        } else if (!isPerChannel) {
            memory.workBuffers = {8 * channels};
        }
    }
    return memory;
}

KernelMemory matrixProductMemory(const Operands& op, bool isCmsis)
{
    KernelMemory memory = {3, isCmsis ? 36 : 16};
    if (isQuantised(op.input(0))) {
        memory.kept.push_back(28);
    }
    memory.kept.push_back(dimsBytes(op.output()));
    for (const int side : {0, 1}) {
        if (side == 0 ? op.options().adjointLeft : !op.options().adjointRight) {
            memory.kept.insert(memory.kept.end(), {12, dimsBytes(op.input(side)), op.input(side).bytes()});
        }
    }
    if (isCmsis && op.input(0).type == DataType::Int8) {
        memory.workBuffers = {4 * sizeAlong(op.output(), -1)};
    }
    return memory;
}

KernelMemory reductionMemory(const Operands& op)
{
    KernelMemory memory = {1, 44, {}, {4 * std::ssize(op.shape(0)), 4 * op.input(1).elements()}};
    if ((op.code() == OpCode::Mean || op.code() == OpCode::Sum) && isQuantised(op.input(0))) {
        memory.workBuffers.insert(memory.workBuffers.begin(), 4 * op.output().elements());
    }
    return memory;
}

KernelMemory lstmMemory(const Operands& op, bool isCmsis)
{
    constexpr int cellStateInput = 19;
    const Tensor& cellState = op.input(cellStateInput);
    const bool isOptimised = isCmsis && isQuantised(op.input(0));
    KernelMemory memory = {16, isCmsis ? 912 : 688, {}, std::vector(isOptimised ? 3 : 4, cellState.bytes())};
    if (isOptimised) {
        memory.kept.assign(8, (op.input(0).type == DataType::Int8 ? 4 : 8) * sizeAlong(cellState, -1));
    }
    return memory;
}

KernelMemory svdfMemory(const Operands& op, bool isCmsis)
{
    const Bytes filters = sizeAlong(op.input(1), 0);
    KernelMemory memory = {8, isCmsis ? 40 : 36, {}, {productOf({4, sizeAlong(op.input(0), 0), filters})}};
    if (op.input(0).type == DataType::Int8) {
        memory.workBuffers.push_back(4 * op.output().elements());
        if (isCmsis) {
            memory.kept = {4 * filters};
        }
    }
    return memory;
}

KernelMemory postProcessingMemory(const Operands& op, std::optional<Bytes> classes, std::optional<Bytes> detections)
{
    require(classes && detections, "it lacks an option");
    const Bytes anchors = sizeAlong(op.input(0), 1);
    const auto words = [&](Bytes forEachAnchor) { return productOf({4, anchors, forEachAnchor}); };
    return {.state = 112,
            .workBuffers = {anchors, words(4), words(sizeAlong(op.input(1), 2)), words(1), words(1), words(1),
                            words(*detections), words(*detections), words(*detections),
                            words(std::max(*classes, *detections)), words(std::min(anchors, *detections))}};
}

/// For kernels whose needs do not depend on their operands.
KernelMemory fixedMemory(OpCode code)
{
    using enum OpCode;
    struct Row {
        Bytes options;
        Bytes state;
        std::vector<OpCode> codes;
    };
    static const std::vector<Row> rows = {
        {0, 1, {SelectV2}},
        {0, 4, {SpaceToBatchNd}},
        {0, 8, {Relu6}},
        {0, 16, {Logistic, Tanh}},
        {0, 20, {HardSwish}},
        {0, 28, {Abs, Prelu, Relu, Rsqrt}},
        {0, 32, {Quantize, Dequantize, Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual}},
        {0, 56, {Pad, Padv2}},
        {0, 112, {SquaredDifference}},
        {0, 256, {Elu}},
        {1, 0, {ArgMax, ArgMin}},
        {1, 4, {L2Normalization}},
        {1, 28, {Div}},
        {1, 36, {Mul}},
        {1, 0, {Shape}},
        {2, 0, {Cast, ResizeBilinear, ResizeNearestNeighbor}},
        {2, 52, {Sub}},
        {2, 60, {Add}},
        {4, 0, {Split, SplitV}},
        {4, 8, {CallOnce}},
        {4, 24, {LeakyRelu}},
        {8, 0, {Pack, Unpack}},
        {8, 4, {VarHandle}},
        {8, 8, {If, While}},
        {8, 24, {Concatenation}},
        {24, 84, {StridedSlice}},
        {36, 0, {Reshape, Squeeze}},
    };
    const auto row = std::ranges::find_if(rows, [&](const Row& each) { return std::ranges::count(each.codes, code); });
    return row == rows.end() ? KernelMemory() : KernelMemory{row->options, row->state};
}

KernelMemory builtinMemory(const Operands& op, bool isCmsis)
{
    const auto keptFor = [&](DataType type, const std::vector<Bytes>& items) {
        return op.input(0).type == type ? items : std::vector<Bytes>();
    };
    switch (op.code()) {
    case OpCode::Conv2D:
    case OpCode::DepthwiseConv2D: return convolutionMemory(op, isCmsis);
    case OpCode::TransposeConv: return transposeConvMemory(op, isCmsis);
    case OpCode::FullyConnected: return fullyConnectedMemory(op, isCmsis);
    case OpCode::BatchMatmul: return matrixProductMemory(op, isCmsis);
    case OpCode::UnidirectionalSequenceLstm: return lstmMemory(op, isCmsis);
    case OpCode::Svdf: return svdfMemory(op, isCmsis);
    case OpCode::Mean:
    case OpCode::Sum:
    case OpCode::ReduceAll:
    case OpCode::ReduceMax:
    case OpCode::ReduceMin: return reductionMemory(op);
    case OpCode::AveragePool2D:
    case OpCode::MaxPool2D: return {40, isCmsis ? 36 : 32};
    case OpCode::Softmax: return {4, isCmsis ? 64 : 56, keptFor(DataType::Int16, {1026, 1026})};
    case OpCode::MirrorPad: return {1, 20, {}, std::vector<Bytes>(2, 4 * std::ssize(op.shape(0)))};
    case OpCode::AddN: return {0, 0, keptFor(DataType::Int8, {40}), {Bytes{4} * op.inputCount()}};
    case OpCode::Cumsum: return {2, 0, keptFor(DataType::Int8, {36})};
    case OpCode::LogSoftmax: return {0, 0, keptFor(DataType::Int8, {28})};
    case OpCode::EmbeddingLookup: return {0, 0, {dimsBytes(op.output()), 8}};
    case OpCode::GatherNd: return {0, 0, {dimsBytes(op.output())}};
    case OpCode::DepthToSpace:
    case OpCode::SpaceToDepth: return {4, 0, {dimsBytes(op.output())}};
    case OpCode::Gather: return {8, 0, {dimsBytes(op.output())}};
    case OpCode::L2Pool2D: return {40, 0, {dimsBytes(op.output())}};
    default: return fixedMemory(op.code());
    }
}

/// A kernel is lent a description of each operand that it looks at while it prepares, and again if it looks twice.
Bytes borrowedBytes(const Model& graph, const Operator& op)
{
    const auto descriptionOf = [&](TensorId id) -> Bytes {
        const Bytes scales = exists(id) ? std::ssize(graph.tensors[id].quantisation.scales) : 0;
        return exists(id) ? 32 + (scales > 0 ? 16 + 4 * scales : 0) : 0;
    };
    Bytes bytes = 0;
    for (const std::vector<TensorId>* operands : {&op.inputs, &op.outputs}) {
        for (const TensorId id : *operands) {
            bytes += descriptionOf(id);
        }
    }
    switch (op.code) {
    case OpCode::Conv2D:
    case OpCode::DepthwiseConv2D: return 2 * bytes - descriptionOf(op.input(2));
    case OpCode::TransposeConv: return 2 * (bytes - descriptionOf(op.input(0))) - descriptionOf(op.input(3));
    default: return bytes;
    }
}

} // namespace

std::optional<KernelMemory> kernelMemoryOf(const Model& model, OperatorId id, KernelSet kernels)
{
    const Operator& op = model.operators[id];
    const Operands operands(model, op);
    const auto memory = attempt([&] {
        if (isNpuOperator(op)) {
            // The bases and their sizes.
            const Bytes count = operands.inputCount() + operands.outputCount();
            return KernelMemory{.state = 12, .workBuffers = {8 * count, 4 * count}};
        }
        if (op.customCode == "TFLite_Detection_PostProcess") {
            return postProcessingMemory(operands, tflite::customOptionOf(model, id, "num_classes"),
                                        tflite::customOptionOf(model, id, "max_detections"));
        }
        require(op.code != OpCode::Custom && !kernelNameOf(op).empty(), "its kernel was not measured");
        KernelMemory builtin = builtinMemory(operands, kernels == KernelSet::CmsisNn);
        builtin.borrowed = borrowedBytes(model, op);
        return builtin;
    });
    return memory ? std::optional(*memory) : std::nullopt;
}

} // namespace weir::cpu
