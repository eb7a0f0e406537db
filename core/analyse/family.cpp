#include "analyse/family.h"

#include "model/tosa.h"

#include <algorithm>
#include <vector>

namespace weir::analyse {

namespace {

Family familyOfCode(OpCode code)
{
    using enum OpCode;
    // clang-format off
    static const std::vector<std::pair<Family, std::vector<OpCode>>> members = {
        {Family::Convolution, {Conv2D, TransposeConv, Conv3D, Conv3DTranspose}},
        {Family::Depthwise, {DepthwiseConv2D}},
        {Family::Dense, {FullyConnected, BatchMatmul, Svdf, Lstm, Rnn, UnidirectionalSequenceLstm,
                         UnidirectionalSequenceRnn, BidirectionalSequenceLstm, BidirectionalSequenceRnn}},
        {Family::Pool, {AveragePool2D, MaxPool2D, L2Pool2D, Mean, Sum, ReduceMax, ReduceMin, ReduceProd, ReduceAny,
                        ReduceAll, ArgMax, ArgMin, TopkV2, Cumsum}},
        {Family::Activation, {Relu, Relu6, ReluN1To1, Relu0To1, LeakyRelu, Prelu, Elu, Gelu, HardSwish, Logistic, Tanh,
                              Softmax, LogSoftmax, L2Normalization, LocalResponseNormalization}},
        {Family::Elementwise, {Add, AddN, Sub, Mul, Div, FloorDiv, FloorMod, Pow, Maximum, Minimum, SquaredDifference,
                               Abs, Neg, Square, Sqrt, Rsqrt, Exp, Log, Sin, Cos, Floor, Ceil, Round, Equal, NotEqual,
                               Less, LessEqual, Greater, GreaterEqual, LogicalAnd, LogicalOr, LogicalNot, Select,
                               SelectV2}},
        {Family::Movement, {Reshape, Squeeze, ExpandDims, Transpose, Concatenation, Pack, Unpack, Split, SplitV, Slice,
                            StridedSlice, Pad, Padv2, MirrorPad, Tile, BroadcastTo, ReverseV2, Gather, GatherNd,
                            ResizeBilinear, ResizeNearestNeighbor, DepthToSpace, SpaceToDepth, BatchToSpaceNd,
                            SpaceToBatchNd}},
        {Family::Quantisation, {Quantize, Dequantize, Cast}},
    };
    // clang-format on
    const auto found =
        std::ranges::find_if(members, [code](const auto& entry) { return std::ranges::count(entry.second, code) > 0; });
    return found != members.end() ? found->first : Family::Other;
}

Family familyOfNode(tosa::Op op)
{
    using enum tosa::Op;
    switch (op) {
    case Conv2D:
    case Conv3D:
    case TransposeConv2D: return Family::Convolution;
    case DepthwiseConv2D: return Family::Depthwise;
    case MatMul: return Family::Dense;
    case ArgMax:
    case AvgPool2D:
    case MaxPool2D: return Family::Pool;
    case Clamp:
    case Erf:
    case Sigmoid:
    case Table:
    case Tanh: return Family::Activation;
    case Cast:
    case Rescale: return Family::Quantisation;
    default: break;
    }
    // The file format numbers the other operators by group.
    return op < Add || op > Identity ? Family::Other
           : op < ReduceAll          ? Family::Elementwise
           : op < Concat             ? Family::Pool
                                     : Family::Movement;
}

} // namespace

Family familyOf(const Operator& op)
{
    return op.tosaLayer ? familyOfNode(op.tosaLayer->main().op) : familyOfCode(op.code);
}

Family familyOf(const program::Kernel& kernel)
{
    using program::KernelKind;
    const KernelKind kind = kernel.arithmetic.kind;
    if (program::hasWeights(kind)) {
        return kind == KernelKind::Depthwise ? Family::Depthwise : Family::Convolution;
    }
    if (program::isElementwise(kind)) {
        return kind == KernelKind::LeakyRelu ? Family::Activation : Family::Elementwise;
    }
    if (kind == KernelKind::MatrixProduct) {
        return Family::Dense;
    }
    if (kind == KernelKind::ReduceSum || kernel.arithmetic.keepsSums ||
        kernel.window.y.taps * kernel.window.x.taps > 1) {
        return Family::Pool;
    }
    return kernel.usesTable() ? Family::Activation : Family::Movement;
}

} // namespace weir::analyse
