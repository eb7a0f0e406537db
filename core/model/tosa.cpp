#include "model/tosa.h"

#include <algorithm>
#include <array>

namespace weir::tosa {
namespace {

enum OpKind : std::uint8_t { Pointwise, Spatial, Foreign };

constexpr int anyNumber = -1;

struct OpFacts {
    std::string_view name;
    OpKind kind;
    int inputs;
    int parameters = 0; ///< The last of those.
};

constexpr auto opFacts = std::to_array<OpFacts>({
    {"ARGMAX", Spatial, 1},
    {"AVG_POOL2D", Spatial, 3, 2},
    {"CONV2D", Spatial, 5, 2},
    {"CONV3D", Spatial, 5, 2},
    {"DEPTHWISE_CONV2D", Spatial, 5, 2},
    {"FFT2D", Foreign, 2},
    {"MATMUL", Spatial, 4, 2},
    {"MAX_POOL2D", Spatial, 1},
    {"RFFT2D", Foreign, 1},
    {"TRANSPOSE_CONV2D", Spatial, 5, 2},
    {"CLAMP", Pointwise, 1},
    {"ERF", Foreign, 1},
    {"SIGMOID", Foreign, 1},
    {"TANH", Foreign, 1},
    {"ADD", Pointwise, 2},
    {"ARITHMETIC_RIGHT_SHIFT", Pointwise, 2},
    {"BITWISE_AND", Pointwise, 2},
    {"BITWISE_OR", Pointwise, 2},
    {"BITWISE_XOR", Pointwise, 2},
    {"INTDIV", Pointwise, 2},
    {"LOGICAL_AND", Pointwise, 2},
    {"LOGICAL_LEFT_SHIFT", Pointwise, 2},
    {"LOGICAL_RIGHT_SHIFT", Pointwise, 2},
    {"LOGICAL_OR", Pointwise, 2},
    {"LOGICAL_XOR", Pointwise, 2},
    {"MAXIMUM", Pointwise, 2},
    {"MINIMUM", Pointwise, 2},
    {"MUL", Pointwise, 3, 1},
    {"POW", Foreign, 2},
    {"SUB", Pointwise, 2},
    {"TABLE", Pointwise, 2, 1},
    {"ABS", Pointwise, 1},
    {"BITWISE_NOT", Pointwise, 1},
    {"CEIL", Foreign, 1},
    {"CLZ", Pointwise, 1},
    {"COS", Foreign, 1},
    {"EXP", Foreign, 1},
    {"FLOOR", Foreign, 1},
    {"LOG", Foreign, 1},
    {"LOGICAL_NOT", Pointwise, 1},
    {"NEGATE", Pointwise, 3, 2},
    {"RECIPROCAL", Foreign, 1},
    {"RSQRT", Foreign, 1},
    {"SIN", Foreign, 1},
    {"SELECT", Pointwise, 3},
    {"EQUAL", Pointwise, 2},
    {"GREATER", Pointwise, 2},
    {"GREATER_EQUAL", Pointwise, 2},
    {"REDUCE_ALL", Spatial, 1},
    {"REDUCE_ANY", Spatial, 1},
    {"REDUCE_MAX", Spatial, 1},
    {"REDUCE_MIN", Spatial, 1},
    {"REDUCE_PRODUCT", Foreign, 1},
    {"REDUCE_SUM", Spatial, 1},
    {"CONCAT", Spatial, anyNumber},
    {"PAD", Spatial, 3, 2},
    {"RESHAPE", Spatial, 2, 1},
    {"REVERSE", Spatial, 1},
    {"SLICE", Spatial, 3, 2},
    {"TILE", Spatial, 2, 1},
    {"TRANSPOSE", Spatial, 1},
    {"GATHER", Spatial, 2},
    {"SCATTER", Spatial, 3},
    {"RESIZE", Spatial, 4, 3},
    {"CAST", Pointwise, 1},
    {"RESCALE", Pointwise, 5, 4},
    {"CONST", Foreign, 0},
    {"IDENTITY", Spatial, 1},
    {"CUSTOM", Foreign, anyNumber},
    {"COND_IF", Foreign, anyNumber},
    {"WHILE_LOOP", Foreign, anyNumber},
    {"VARIABLE", Foreign, 0},
    {"VARIABLE_WRITE", Foreign, 1},
    {"VARIABLE_READ", Foreign, 0},
    {"CONST_SHAPE", Foreign, 0},
});
static_assert(opFacts.size() == static_cast<std::size_t>(Op::ConstShape));

const OpFacts& factsOf(Op op)
{
    return opFacts.at(static_cast<std::size_t>(op) - 1);
}

} // namespace

std::string_view nameOf(Op op)
{
    return factsOf(op).name;
}

std::string typeNameOf(DataType type)
{
    return type == int48 ? "int48" : weir::nameOf(type);
}

ValueRange valuesOf(DataType type)
{
    constexpr std::int64_t half = std::int64_t{1} << 47;
    return type == int48 ? ValueRange{-half, half - 1} : rangeOf(type);
}

std::span<const TensorId> Node::data() const
{
    return std::span(inputs).first(inputs.size() - factsOf(op).parameters);
}

std::optional<int> inputCountOf(Op op)
{
    return factsOf(op).inputs == anyNumber ? std::nullopt : std::optional(factsOf(op).inputs);
}

bool isIntegerOp(Op op)
{
    return factsOf(op).kind != Foreign;
}

bool isPointwise(Op op)
{
    return factsOf(op).kind == Pointwise;
}

bool isConvolution(Op op)
{
    return op == Op::Conv2D || op == Op::Conv3D || op == Op::DepthwiseConv2D || op == Op::TransposeConv2D;
}

bool isWidening(const Model& model, const Node& node)
{
    return node.op == Op::Rescale && !isWide(model.tensors[node.inputs[0]]) && isWide(model.tensors[node.output()]);
}

bool isIntegerNode(const Model& model, const Node& node)
{
    const auto holdsIntegers = [&](TensorId id) { return isInteger(model.tensors[id].type); };
    return isIntegerOp(node.op) && std::ranges::all_of(node.inputs, holdsIntegers) && holdsIntegers(node.output());
}

std::int64_t stepsOf(const Model& model, const Node& node)
{
    const auto input = [&](int position) -> const Tensor& { return model.tensors[node.inputs[position]]; };
    const auto results = [&] { return model.tensors[node.output()].elements(); };
    switch (node.op) {
    case Op::Conv2D:
    case Op::Conv3D: return results() * (input(1).elements() / input(1).shape[0]);
    case Op::DepthwiseConv2D: return results() * input(1).shape[0] * input(1).shape[1];
    case Op::TransposeConv2D: return input(0).elements() * (input(1).elements() / input(1).shape[3]);
    case Op::MatMul: return results() * input(0).shape[2];
    case Op::AvgPool2D:
    case Op::MaxPool2D: return results() * node.attributes.kernel[0] * node.attributes.kernel[1];
    default: return 0;
    }
}

} // namespace weir::tosa
