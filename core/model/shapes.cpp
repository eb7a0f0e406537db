#include "model/limits.h"
#include "model/shape_rules.h"

#include <algorithm>
#include <cmath>

namespace weir {
namespace shape_rules {

const Shape& shapeOfRank(const Operands& op, int position, int rank)
{
    const Shape& shape = op.shape(position);
    if (std::ssize(shape) != rank) {
        refuse("input {} is {}, where {} axes are needed", position, formatShape(shape), rank);
    }
    return shape;
}

void requireSameType(const Tensor& one, const Tensor& other)
{
    require(one.type == other.type, "it mixes {} with {}", nameOf(one.type), nameOf(other.type));
}

int axisSize(std::int64_t size)
{
    require(size >= 0 && size <= limits::tensorElements, "its output would have an axis of size {}", size);
    return static_cast<int>(size);
}

} // namespace shape_rules

namespace {

using shape_rules::requireSameType;
using shape_rules::Shapes;

enum class ShapeKind { Other, Unary, Conversion, Binary, Comparison, Reduction, Search };

ShapeKind shapeKindOf(OpCode code)
{
    using enum OpCode;
    // clang-format off
    switch (code) {
    case Abs: case Ceil: case Cos: case Elu: case Exp: case Floor: case Gelu: case HardSwish: case L2Normalization:
    case LeakyRelu: case LocalResponseNormalization: case Log: case LogSoftmax: case LogicalNot: case Logistic:
    case Neg: case Relu: case Relu0To1: case Relu6: case ReluN1To1: case Round: case Rsqrt: case Sign: case Sin:
    case Sqrt: case Square: case Tanh: case ZerosLike:
        return ShapeKind::Unary;
    case Cast: case Dequantize: case Quantize: case Softmax:
        return ShapeKind::Conversion;
    case Add: case Div: case FloorDiv: case FloorMod: case LogicalAnd: case LogicalOr: case Maximum: case Minimum:
    case Mul: case Pow: case Prelu: case SquaredDifference: case Sub:
        return ShapeKind::Binary;
    case Equal: case Greater: case GreaterEqual: case Less: case LessEqual: case NotEqual:
        return ShapeKind::Comparison;
    case Mean: case ReduceAll: case ReduceAny: case ReduceMax: case ReduceMin: case ReduceProd: case Sum:
        return ShapeKind::Reduction;
    case ArgMax: case ArgMin:
        return ShapeKind::Search;
    default:
        return ShapeKind::Other;
    }
    // clang-format on
}

Shape requireBroadcast(const Shape& left, const Shape& right)
{
    const auto shape = broadcastShape(left, right);
    if (!shape) {
        refuse("its inputs, {} and {}, cannot be broadcast together", formatShape(left), formatShape(right));
    }
    return *shape;
}

Shapes binaryShape(const Operands& op)
{
    // An int16 PRELU has 8-bit slopes, and an int16 MUL may have an 8-bit output.
    if (op.code() != OpCode::Prelu) {
        requireSameType(op.input(0), op.input(1));
    }
    if (shapeKindOf(op.code()) == ShapeKind::Comparison) {
        require(op.output().type == DataType::Bool, "its output is {}, not bool", nameOf(op.output().type));
    } else if (op.code() != OpCode::Mul || op.input(0).type != DataType::Int16) {
        requireSameType(op.input(0), op.output());
    }
    return {requireBroadcast(op.shape(0), op.shape(1))};
}

Shapes selectionShape(const Operands& op)
{
    require(op.input(0).type == DataType::Bool, "its condition is {}, not bool", nameOf(op.input(0).type));
    requireSameType(op.input(1), op.output());
    requireSameType(op.input(2), op.output());
    const Shape values = requireBroadcast(op.shape(1), op.shape(2));
    const bool choosesRows = op.code() == OpCode::Select && op.shape(0).size() == 1 && !values.empty();
    if (choosesRows) {
        require(op.shape(0)[0] == values[0] || op.shape(0)[0] == 1, "its condition does not match the first axis");
    }
    return {choosesRows ? values : requireBroadcast(op.shape(0), values)};
}

Shapes reductionShape(const Operands& op)
{
    if (shapeKindOf(op.code()) == ShapeKind::Reduction) {
        requireSameType(op.input(0), op.output());
    } else {
        const DataType type = op.output().type;
        require(type == DataType::Int32 || type == DataType::Int64, "its output is {}, not int32 or int64",
                nameOf(type));
    }
    if (!op.knows(1)) {
        return {};
    }
    const std::vector<bool> reduced = reducedAxes(op);
    Shape shape;
    for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
        if (!reduced[axis] || op.options().keepDims) {
            shape.push_back(reduced[axis] ? 1 : op.shape(0)[axis]);
        }
    }
    return {shape};
}

Shapes expectedShapes(const Operands& op)
{
    switch (shapeKindOf(op.code())) {
    case ShapeKind::Unary: requireSameType(op.input(0), op.output()); return {op.shape(0)};
    case ShapeKind::Conversion:
        require(op.code() != OpCode::Softmax || !op.shape(0).empty(), "its input is a scalar");
        return {op.shape(0)};
    case ShapeKind::Binary:
    case ShapeKind::Comparison: return binaryShape(op);
    case ShapeKind::Reduction:
    case ShapeKind::Search: return reductionShape(op);
    case ShapeKind::Other: break;
    }
    if (op.code() == OpCode::Select || op.code() == OpCode::SelectV2) {
        return selectionShape(op);
    }
    Shapes shapes = shape_rules::ofLayer(op);
    return shapes.empty() ? shape_rules::ofMovement(op) : shapes;
}

Shape withoutUnitAxes(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

/// Cannot overflow, unlike elementsOf().
double roughElementsOf(const Shape& shape)
{
    double elements = 1;
    for (const int size : shape) {
        elements *= size;
    }
    return elements;
}

bool satisfies(OpCode code, const Shape& stated, const Shape& expected)
{
    using enum OpCode;
    if (code == FullyConnected || code == Reshape || code == Squeeze || code == ExpandDims) {
        return roughElementsOf(stated) == roughElementsOf(expected);
    }
    if (shapeKindOf(code) == ShapeKind::Reduction || shapeKindOf(code) == ShapeKind::Search || code == Cast ||
        expected.empty()) {
        return withoutUnitAxes(stated) == withoutUnitAxes(expected);
    }
    return stated == expected;
}

} // namespace

Result<std::vector<Shape>> inferShapes(const Operands& operands)
{
    return attempt([&] {
        const Options& options = operands.options();
        require(options.activation >= FusedActivation::None && options.activation <= FusedActivation::SignBit,
                "its fused activation, {}, is unknown", static_cast<int>(options.activation));
        require(options.padding == PaddingMode::Same || options.padding == PaddingMode::Valid,
                "its padding, {}, is unknown", static_cast<int>(options.padding));
        for (const float value : {options.alpha, options.beta, options.bias, options.cellClip}) {
            require(std::isfinite(value), "one of its options is {}", value);
        }
        return expectedShapes(operands);
    });
}

Result<> checkOperands(const Operands& operands)
{
    const auto shapes = inferShapes(operands);
    if (!shapes) {
        return fail(shapes.error());
    }
    if (!shapes->empty() && std::ssize(*shapes) != operands.outputCount()) {
        return fail("it has {} outputs, where it makes {}", operands.outputCount(), shapes->size());
    }
    for (int position = 0; position < std::ssize(*shapes); ++position) {
        const Shape& stated = operands.output(position).shape;
        if (!satisfies(operands.code(), stated, (*shapes)[position])) {
            return fail("its output is {}, but its inputs give {}", formatShape(stated),
                        formatShape((*shapes)[position]));
        }
    }
    return {};
}

std::optional<Shape> broadcastShape(const Shape& left, const Shape& right)
{
    Shape shape = left.size() > right.size() ? left : right;
    const Shape& shorter = left.size() > right.size() ? right : left;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        int& size = shape[shape.size() - shorter.size() + axis];
        if (size != shorter[axis] && size != 1 && shorter[axis] != 1) {
            return std::nullopt;
        }
        size = size == 1 ? shorter[axis] : size;
    }
    return shape;
}

std::vector<bool> reducedAxes(const Operands& reduction)
{
    const std::size_t rank = reduction.shape(0).size();
    const bool isSearch = shapeKindOf(reduction.code()) == ShapeKind::Search;
    std::vector<bool> reduced(rank);
    for (const int axis : reduction.parameters(1, isSearch ? std::optional(1) : std::nullopt)) {
        // The runtimes let a scalar be reduced over any axis.
        if (rank > 0 || isSearch) {
            reduced[Operands::resolveAxis(axis, rank)] = true;
        }
    }
    return reduced;
}

} // namespace weir
