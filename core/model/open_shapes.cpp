#include "model/open_shapes.h"

#include "base/text.h"
#include "model/limits.h"
#include "model/shape_rules.h"
#include "model/validate.h"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

using shape_rules::axisSize;
using shape_rules::Shapes;

void requireValues(const Operands& op, int position)
{
    require(op.knows(position), "it depends on the values of {}, which are known only at run time",
            inQuotes(op.input(position).name));
}

std::vector<int> knownParameters(const Operands& op, int position, std::optional<int> count = {})
{
    requireValues(op, position);
    return op.parameters(position, count);
}

/// The sizes that a RESHAPE asks for, of which one may be open.
Shape requestedShape(const Operands& op)
{
    const bool hasList = op.has(1) && op.shape(1).size() == 1 && op.input(1).type == DataType::Int32;
    if (!hasList) {
        // Old converters wrote the shape of a scalar as one size of 0.
        return op.options().dimensions == Shape{0} ? Shape() : op.options().dimensions;
    }
    Shape fixed = op.output().shapeSignature.value_or(Shape());
    return !op.knows(1) && std::ranges::count(fixed, openSize) == 1 ? fixed : knownParameters(op, 1);
}

Shape reshapedShape(const Operands& op)
{
    Shape shape = requestedShape(op);
    double given = 1;
    for (const int size : shape) {
        given *= size == openSize ? 1 : axisSize(size);
    }
    const auto elements = static_cast<double>(op.input(0).elements());
    if (const auto open = std::ranges::find(shape, openSize); open != shape.end() && given > 0) {
        *open = static_cast<int>(elements / given);
        given *= *open;
    }
    require(given == elements && std::ranges::count(shape, openSize) == 0, "it cannot turn {} into {}",
            formatShape(op.shape(0)), formatShape(requestedShape(op)));
    return shape;
}

Shape squeezedShape(const Operands& op)
{
    const Shape& input = op.shape(0);
    std::vector<bool> isNamed(input.size(), op.options().dimensions.empty());
    for (const int axis : op.options().dimensions) {
        isNamed[Operands::resolveAxis(axis, input.size())] = true;
    }
    Shape shape;
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
        if (!isNamed[axis] || input[axis] != 1) {
            shape.push_back(input[axis]);
        }
    }
    return shape;
}

Shape withNewAxis(Shape shape, int axis, int size)
{
    shape.insert(shape.begin() + Operands::resolveAxis(axis, shape.size() + 1), axisSize(size));
    return shape;
}

Shapes largestValuesShapes(const Operands& op)
{
    Shape shape = op.shape(0);
    require(!shape.empty(), "its input is a scalar");
    shape.back() = axisSize(knownParameters(op, 1, 1).front());
    return {shape, shape};
}

Shape lookedUpShape(const Operands& op)
{
    Shape shape = op.shape(1);
    require(!shape.empty(), "its table is a scalar");
    shape.front() = axisSize(op.input(0).elements());
    return shape;
}

/// For the operators that inferShapes() has no rule for, or only a loose one.
Shapes shapesByOwnRule(const Operands& op)
{
    using enum OpCode;
    // clang-format off
    switch (op.code()) {
    case Reshape: return {reshapedShape(op)};
    case Squeeze: return {squeezedShape(op)};
    case ExpandDims: return {withNewAxis(op.shape(0), knownParameters(op, 1, 1).front(), 1)};
    case OneHot: return {withNewAxis(op.shape(0), op.options().axis, knownParameters(op, 1, 1).front())};
    case TopkV2: return largestValuesShapes(op);
    case EmbeddingLookup: return {lookedUpShape(op)};
    case Range: return {{rangeLength(op)}};
    case BroadcastArgs: return {{axisSize(std::max(op.input(0).elements(), op.input(1).elements()))}};
    case RandomStandardNormal: case RandomUniform: return {knownParameters(op, 0)};
    case SparseToDense: return {knownParameters(op, 1)};
    case ScatterNd: return {knownParameters(op, 2)};
    case Atan2: case BitwiseXor: case RightShift:
        return {broadcastShape(op.shape(0), op.shape(1)).value_or(op.shape(0))};
    case AddN: case Bucketize: case ComplexAbs: case Cumsum: case DynamicUpdateSlice: case FakeQuant: case Imag:
    case MatrixSetDiag: case Real: case ReverseSequence:
        return {op.shape(0)};
    default: return {};
    }
    // clang-format on
}

bool isOpenAt(const Tensor& tensor, std::size_t axis)
{
    const std::optional<Shape>& signature = tensor.shapeSignature;
    return signature && (axis >= signature->size() || (*signature)[axis] == openSize);
}

/// Whether the operator is of a kind that hands its input's batch on, whatever else it does.
bool keepsBatch(const Operands& op)
{
    using enum OpCode;
    // clang-format off
    switch (op.code()) {
    case StridedSlice:
        return ((op.options().shrinkAxisMask | op.options().newAxisMask) & 1) == 0;
    case BidirectionalSequenceLstm: case BidirectionalSequenceRnn: case Bitcast: case Conv3D: case Conv3DTranspose:
    case Conv2D: case Custom: case DepthwiseConv2D: case Lstm: case MatrixDiag: case Multinomial: case Rfft2d: case Rnn:
    case Slice: case Svdf: case UnidirectionalSequenceRnn:
        return true;
    default:
        return op.code() >= StablehloLogistic;
    }
    // clang-format on
}

/// Without a rule, an output's shape is still known if nothing but a batch is open in it.
Shape shapeByBatch(const Operands& op, const Tensor& output)
{
    if (!output.shapeSignature) {
        return output.shape;
    }
    const bool isOnlyBatchOpen =
        !output.shape.empty() && isOpenAt(output, 0) && std::ranges::count(*output.shapeSignature, openSize) == 1;
    if (isOnlyBatchOpen && op.code() == OpCode::ReadVariable) {
        return output.shape;
    }
    const int data = op.code() == OpCode::Conv3DTranspose ? 2 : 0;
    const bool isSlice = op.code() == OpCode::Slice || op.code() == OpCode::StridedSlice;
    if (isOnlyBatchOpen && keepsBatch(op) && op.has(data) && !op.shape(data).empty() && isOpenAt(op.input(data), 0)) {
        // A slice or a custom operator may take any part of a larger batch.
        if (const int batch = op.shape(data).front(); batch == 1 || (!isSlice && op.code() != OpCode::Custom)) {
            Shape shape = output.shape;
            shape.front() = batch;
            return shape;
        }
    }
    for (int position = 0; position < op.inputCount() && op.code() != OpCode::Custom; ++position) {
        const bool isList = op.has(position) && op.input(position).type == DataType::Int32;
        if (isList && op.shape(position).size() <= 2) {
            requireValues(op, position);
        }
    }
    refuse("{}", op.code() == OpCode::Custom ? "only its own kernel knows it" : "it depends on the data");
}

/// These rules of inferShapes() fall back on the stated height and width.
void requireFixedPlane(const Operands& op)
{
    const bool resizes = op.code() == OpCode::ResizeBilinear || op.code() == OpCode::ResizeNearestNeighbor;
    if ((resizes || op.code() == OpCode::TransposeConv) && (isOpenAt(op.output(), 1) || isOpenAt(op.output(), 2))) {
        requireValues(op, resizes ? 1 : 0);
    }
}

bool hasOpaqueParameter(const Operands& op)
{
    for (int position = 0; position < op.inputCount(); ++position) {
        if (op.has(position) && op.input(position).isOpaque && bitsOf(op.input(position).type) >= 32 &&
            isInteger(op.input(position).type)) {
            return true;
        }
    }
    return false;
}

Shapes shapesByAnyRule(const Operands& op)
{
    if (Shapes shapes = shapesByOwnRule(op); !shapes.empty()) {
        return shapes;
    }
    requireFixedPlane(op);
    Result<Shapes> shapes = inferShapes(op);
    require(shapes.has_value(), "{}", shapes ? "" : shapes.error().message);
    return std::move(*shapes);
}

} // namespace

Result<std::vector<Shape>> deriveOpenShapes(const Operands& operands)
{
    return attempt([&] {
        Shapes shapes = hasOpaqueParameter(operands) ? Shapes() : shapesByAnyRule(operands);
        require(shapes.empty() || std::ssize(shapes) == operands.outputCount(), "it has {} outputs, where it makes {}",
                operands.outputCount(), shapes.size());
        while (std::ssize(shapes) < operands.outputCount()) {
            shapes.push_back(shapeByBatch(operands, operands.output(static_cast<int>(shapes.size()))));
        }
        return shapes;
    });
}

int rangeLength(const Operands& range)
{
    const auto scalarAt = [&](int position) -> double {
        requireValues(range, position);
        require(range.input(position).elements() == 1, "input {} is not one number", position);
        return isInteger(range.input(position).type) ? static_cast<double>(range.integers(position).front())
                                                     : double{range.floats(position).front()};
    };
    const double steps = (scalarAt(1) - scalarAt(0)) / scalarAt(2);
    // The runtime divides floats in single precision, which can tip a quotient that is nearly whole.
    const double length = std::ceil(isInteger(range.input(0).type) ? steps : double{static_cast<float>(steps)});
    require(length >= 0 && length <= limits::tensorElements, "its step does not lead from its start to its limit");
    return static_cast<int>(length);
}

} // namespace weir
