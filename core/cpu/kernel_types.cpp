#include "cpu/kernels.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::cpu {
namespace {

using enum DataType;
using Types = std::vector<DataType>;

bool isAmong(DataType type, std::initializer_list<DataType> types)
{
    return std::ranges::find(types, type) != types.end();
}

/// Of the input that holds the data. Empty if the kernel takes any.
Types dataTypesOf(OpCode code)
{
    using enum OpCode;
    struct Row {
        Types types;
        std::vector<OpCode> codes;
    };
    static const std::vector<Row> rows = {
        {{Float32}, {Ceil, Cos, Exp, Floor, FloorDiv, FloorMod, L2Pool2D, Log, Neg, Round, Sin, Sqrt, Square}},
        {{Float32, Int8},
         {AddN,      ArgMax,         ArgMin,         BatchToSpaceNd,  Cumsum,     DepthToSpace, Elu,   EmbeddingLookup,
          Gather,    GatherNd,       HardSwish,      L2Normalization, LogSoftmax, MirrorPad,    Prelu, ReduceMax,
          ReduceMin, ResizeBilinear, SpaceToBatchNd, SpaceToDepth,    Svdf}},
        {{Float32, Int8, Int16},
         {Abs,
          AveragePool2D,
          BatchMatmul,
          Conv2D,
          DepthwiseConv2D,
          ExpandDims,
          FullyConnected,
          LeakyRelu,
          Logistic,
          MaxPool2D,
          Mean,
          Relu,
          Relu6,
          ResizeNearestNeighbor,
          Rsqrt,
          SelectV2,
          Softmax,
          Sum,
          Tanh,
          Transpose,
          TransposeConv,
          UnidirectionalSequenceLstm}},
        {{Float32, Int8, Int16, Int32},
         {Add, DynamicUpdateSlice, Mul, Pad, Padv2, Split, SplitV, SquaredDifference, Sub, Unpack}},
        {{Float32, Int8, Int16, Int32, Bool}, {Slice, StridedSlice}},
        {{Float32, Int8, Int16, Int32, UInt32, Bool}, {Cast}},
        {{Float32, Int8, Int16, Int32, Int64}, {Maximum, Minimum, Pack}},
        {{Float32, Int8, Int16, Int32, Int64, Bool}, {Concatenation}},
        {{Float32, Int8, Int32}, {Div, Fill}},
        {{Float32, Int8, Int32, Int64}, {Greater, GreaterEqual, Less, LessEqual, ZerosLike}},
        {{Float32, Int8, Int32, Int64, Bool}, {Equal, NotEqual}},
        {{Bool}, {LogicalAnd, LogicalOr, LogicalNot, ReduceAll}},
        {{Int8, UInt8, Int16}, {Dequantize}},
    };
    const auto row = std::ranges::find_if(rows, [&](const Row& each) { return std::ranges::count(each.codes, code); });
    return row == rows.end() ? Types() : row->types;
}

int dataInputOf(OpCode code)
{
    switch (code) {
    case OpCode::EmbeddingLookup:
    case OpCode::Fill:
    case OpCode::SelectV2:
    case OpCode::Split: return 1;
    case OpCode::TransposeConv: return 2;
    default: return 0;
    }
}

bool quantises(DataType from, DataType to)
{
    switch (to) {
    case Int8: return isAmong(from, {Float32, Int8, UInt8, Int16, Int32});
    case Int16: return isAmong(from, {Float32, Int8, Int16, Int32});
    case Int32: return isAmong(from, {Int8, Int16});
    case UInt8: return from == Int8;
    default: return false;
    }
}

/// What a kernel that takes the data's type still refuses. `second` is the type of input 1.
std::string refusedPairing(OpCode code, DataType data, DataType second, DataType result)
{
    const auto conversion = [&] { return fmt::format("{} to {}", nameOf(data), nameOf(result)); };
    switch (code) {
    case OpCode::Quantize: return quantises(data, result) ? "" : conversion();
    case OpCode::Cast: return isAmong(result, {Float32, Int8, Int16, Int32, UInt32}) ? "" : conversion();
    case OpCode::ArgMax:
    case OpCode::ArgMin: return result == Int32 ? "" : nameOf(result) + " results";
    case OpCode::Gather:
    case OpCode::GatherNd: return second == Int32 ? "" : nameOf(second) + " indices";
    case OpCode::Pad:
    case OpCode::Padv2: return second == Int32 ? "" : nameOf(second) + " paddings";
    case OpCode::BatchMatmul:
    case OpCode::Conv2D:
    case OpCode::DepthwiseConv2D:
    case OpCode::FullyConnected:
    case OpCode::Svdf:
    case OpCode::TransposeConv:
    case OpCode::UnidirectionalSequenceLstm:
        // What dynamic range quantisation makes.
        return (data == Float32) == (second == Float32)
                   ? ""
                   : fmt::format("{} with {} weights", nameOf(data), nameOf(second));
    default: return "";
    }
}

/// The inputs that a kernel reads while it prepares, and what they are.
std::pair<std::vector<int>, std::string_view> parametersOf(OpCode code)
{
    switch (code) {
    case OpCode::Fill: return {{0}, "shape"};
    case OpCode::Split: return {{0}, "axis"};
    case OpCode::SplitV: return {{2}, "axis"};
    case OpCode::ExpandDims: return {{1}, "axis"};
    case OpCode::BroadcastTo: return {{1}, "shape"};
    case OpCode::Pad:
    case OpCode::Padv2: return {{1}, "padding"};
    case OpCode::ResizeBilinear:
    case OpCode::ResizeNearestNeighbor: return {{1}, "size"};
    case OpCode::StridedSlice: return {{1, 2, 3}, "range"};
    case OpCode::Transpose: return {{1}, "order"};
    default: return {};
    }
}

} // namespace

std::string refusedOperandsOf(const Model& graph, const Operator& op)
{
    const TensorId input = op.input(dataInputOf(op.code));
    if (!exists(input) || op.outputs.empty()) {
        return "";
    }
    const DataType data = graph.tensors[input].type;
    if (const Types types = dataTypesOf(op.code); !types.empty() && std::ranges::count(types, data) == 0) {
        return nameOf(data);
    }
    if ((op.code == OpCode::Add || op.code == OpCode::Sub) && data == Int32 &&
        !graph.tensors[input].quantisation.empty()) {
        return "int32 with a scale";
    }
    if (op.code == OpCode::StridedSlice && (op.options.ellipsisMask != 0 || op.options.newAxisMask != 0)) {
        return "an ellipsis or a new axis";
    }
    if (op.code == OpCode::SpaceToBatchNd && graph.tensors[input].zeroPoint() != 0 &&
        graph.tensors[op.outputs.front()].elements() > graph.tensors[input].elements()) {
        return "padding with a zero point";
    }
    const auto [positions, parameter] = parametersOf(op.code);
    for (const int position : positions) {
        if (exists(op.input(position)) && !graph.tensors[op.input(position)].isConstant()) {
            return fmt::format("a computed {}", parameter);
        }
    }
    const DataType second = exists(op.input(1)) ? graph.tensors[op.input(1)].type : data;
    return refusedPairing(op.code, data, second, graph.tensors[op.outputs.front()].type);
}

} // namespace weir::cpu
