#include "model/shape_rules.h"
#include "model/slice.h"

#include <algorithm>
#include <initializer_list>

namespace weir::shape_rules {
namespace {

bool knowsAll(const Operands& op, std::initializer_list<int> positions)
{
    bool known = true;
    for (const int position : positions) {
        const DataType type = op.input(position).type;
        require(isInteger(type), "input {} is {}, where integers are needed", position, nameOf(type));
        known = known && op.knows(position);
    }
    return known;
}

int rankOf(const Operands& op)
{
    return static_cast<int>(op.shape(0).size());
}

Shapes joinedShape(const Operands& op)
{
    const bool packs = op.code() == OpCode::Pack;
    Shape shape = op.shape(0);
    const int axis = Operands::resolveAxis(op.options().axis, shape.size() + (packs ? 1 : 0));
    std::int64_t total = 0;
    for (int position = 0; position < op.inputCount(); ++position) {
        requireSameType(op.input(position), op.output());
        Shape part = op.shape(position);
        if (!packs && part.size() == shape.size()) {
            total += std::exchange(part[axis], shape[axis]);
        }
        if (part != shape) {
            refuse("its inputs, {} and {}, cannot be joined along axis {}", formatShape(shape),
                   formatShape(op.shape(position)), axis);
        }
    }
    if (packs) {
        shape.insert(shape.begin() + axis, op.inputCount());
    } else {
        shape[axis] = axisSize(total);
    }
    return {shape};
}

Shapes unpackedShapes(const Operands& op)
{
    Shape shape = op.shape(0);
    const int axis = Operands::resolveAxis(op.options().axis, shape.size());
    require(shape[axis] == op.outputCount(), "it has {} outputs for an axis of {}", op.outputCount(), shape[axis]);
    shape.erase(shape.begin() + axis);
    return Shapes(op.outputCount(), shape);
}

Shapes splitShapes(const Operands& op)
{
    const bool isEven = op.code() == OpCode::Split;
    const bool knowsSizes = isEven || knowsAll(op, {1});
    const int axisInput = isEven ? 0 : 2;
    require(op.input(axisInput).elements() == 1, "input {} has {} values, where one axis is needed", axisInput,
            op.input(axisInput).elements());
    if (!knowsAll(op, {axisInput})) {
        return {};
    }
    const Shape& input = op.shape(isEven ? 1 : 0);
    const int axis = Operands::resolveAxis(op.parameters(axisInput, 1).front(), input.size());
    if (!knowsSizes) {
        return {};
    }
    const int parts = op.outputCount();
    std::vector<int> sizes = isEven ? std::vector<int>(parts, input[axis] / parts) : op.parameters(1, parts);
    std::int64_t rest = input[axis];
    for (const int size : sizes) {
        rest -= std::max(size, 0);
    }
    if (const auto open = std::find(sizes.begin(), sizes.end(), -1); open != sizes.end() && rest >= 0) {
        *open = static_cast<int>(std::exchange(rest, 0));
    }
    require(rest == 0, "its {} parts do not add up to an axis of {}", parts, input[axis]);
    Shapes shapes(parts, input);
    for (int part = 0; part < parts; ++part) {
        shapes[part][axis] = axisSize(sizes[part]);
    }
    return shapes;
}

Shapes slicedShape(const Operands& op)
{
    if (op.code() == OpCode::Slice ? !knowsAll(op, {1, 2}) : !knowsAll(op, {1, 2, 3})) {
        return {};
    }
    const auto slice = resolveSlice(op);
    if (!slice) {
        refuse("{}", slice.error().message);
    }
    return {slice->shape};
}

Shape paddedShape(const Operands& op)
{
    if (op.code() != OpCode::MirrorPad && op.has(2)) {
        requireSameType(op.input(2), op.output());
        require(op.input(2).elements() == 1, "it has {} values to pad with", op.input(2).elements());
    }
    Shape shape = op.shape(0);
    const auto pads = op.parameters(1, 2 * rankOf(op));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto [least, most] = std::minmax(pads[2 * axis], pads[2 * axis + 1]);
        require(least >= 0, "it pads by {}", least);
        require(op.code() != OpCode::MirrorPad || most == 0 ||
                    most <= shape[axis] - (op.options().symmetricMirror ? 0 : 1),
                "it mirrors {} positions of an axis of {}", most, shape[axis]);
        shape[axis] = axisSize(std::int64_t{shape[axis]} + least + most);
    }
    return shape;
}

Shape tiledShape(const Operands& op)
{
    Shape shape = op.parameters(1, rankOf(op));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] = axisSize(std::int64_t{axisSize(shape[axis])} * op.shape(0)[axis]);
    }
    return shape;
}

Shape transposedShape(const Operands& op)
{
    Shape shape;
    std::vector<bool> isTaken(rankOf(op));
    for (const int given : op.parameters(1, rankOf(op))) {
        const int axis = Operands::resolveAxis(given, isTaken.size());
        require(!isTaken[axis], "its permutation names axis {} twice", axis);
        isTaken[axis] = true;
        shape.push_back(op.shape(0)[axis]);
    }
    return shape;
}

Shape reversedShape(const Operands& op)
{
    for (const int axis : op.parameters(1)) {
        static_cast<void>(Operands::resolveAxis(axis, op.shape(0).size()));
    }
    return op.shape(0);
}

Shape broadcastTargetShape(const Operands& op)
{
    const Shape shape = op.parameters(1);
    require(broadcastShape(op.shape(0), shape) == shape,
            "its input, {}, cannot be broadcast to the shape that it is given", formatShape(op.shape(0)));
    return shape;
}

Shape blockShuffledShape(const Operands& op)
{
    const Shape& input = shapeOfRank(op, 0, 4);
    const std::int64_t block = op.options().blockSize;
    const bool toSpace = op.code() == OpCode::DepthToSpace;
    require(block > 0 && block <= input[toSpace ? 3 : 1] &&
                (toSpace ? input[3] % (block * block) == 0 : input[1] % block == 0 && input[2] % block == 0),
            "its input, {}, does not divide into blocks of {}", formatShape(input), block);
    if (toSpace) {
        return {input[0], axisSize(input[1] * block), axisSize(input[2] * block), axisSize(input[3] / (block * block))};
    }
    return {input[0], axisSize(input[1] / block), axisSize(input[2] / block),
            axisSize(axisSize(input[3] * block) * block)};
}

Shape batchShuffledShape(const Operands& op)
{
    Shape shape = op.shape(0);
    const int spatialAxes = rankOf(op) - 2;
    require(spatialAxes == 1 || spatialAxes == 2, "its input is {}, where 3 or 4 axes are needed", formatShape(shape));
    const auto blocks = op.parameters(1, spatialAxes);
    const auto margins = op.parameters(2, 2 * spatialAxes);
    for (int axis = 0; axis < spatialAxes; ++axis) {
        const std::int64_t block = blocks[axis];
        const std::int64_t margin = axisSize(margins[2 * axis]) + axisSize(margins[2 * axis + 1]);
        const bool toBatch = op.code() == OpCode::SpaceToBatchNd;
        int& size = shape[axis + 1];
        require(block > 0 && (toBatch ? size + margin : shape[0]) % block == 0,
                "its input, {}, does not divide into blocks of {}", formatShape(op.shape(0)), block);
        size = axisSize(toBatch ? (size + margin) / block : axisSize(size * block) - margin);
        shape[0] = axisSize(toBatch ? shape[0] * block : shape[0] / block);
    }
    return shape;
}

/// Index i must be below `sizes[i % sizes.size()]`.
void checkGatherIndices(const Operands& op, const Shape& sizes)
{
    const auto indices = knowsAll(op, {1}) ? op.integers(1) : std::vector<std::int64_t>();
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const int size = sizes[i % sizes.size()];
        require(indices[i] >= 0 && indices[i] < size, "it gathers position {} of an axis of {}", indices[i], size);
    }
}

Shape gatheredShape(const Operands& op)
{
    const Shape& input = op.shape(0);
    const Shape& indices = op.shape(1);
    const int axis = Operands::resolveAxis(op.options().axis, input.size());
    const std::int64_t shared = op.options().batchDims + (op.options().batchDims < 0 ? std::ssize(indices) : 0);
    require(shared >= 0 && shared <= axis && shared <= std::ssize(indices) &&
                std::equal(input.begin(), input.begin() + shared, indices.begin()),
            "its inputs, {} and {}, do not share {} batch axes", formatShape(input), formatShape(indices), shared);
    checkGatherIndices(op, {input[axis]});
    Shape shape(input.begin(), input.begin() + axis);
    shape.insert(shape.end(), indices.begin() + shared, indices.end());
    shape.insert(shape.end(), input.begin() + axis + 1, input.end());
    return shape;
}

Shape gatheredNdShape(const Operands& op)
{
    const Shape& input = op.shape(0);
    Shape shape = op.shape(1);
    require(!shape.empty() && shape.back() >= 1 && shape.back() <= rankOf(op),
            "its indices, {}, do not suit an input of {}", formatShape(shape), formatShape(input));
    const auto firstKept = input.begin() + shape.back();
    checkGatherIndices(op, {input.begin(), firstKept});
    shape.pop_back();
    shape.insert(shape.end(), firstKept, input.end());
    return shape;
}

/// For operators whose outputs have the type of input `source`.
Shapes movedShapes(const Operands& op, Shapes (*rule)(const Operands&), int source = 0)
{
    requireSameType(op.input(source), op.output());
    for (int position = 1; position < op.outputCount(); ++position) {
        requireSameType(op.input(source), op.output(position));
    }
    return rule(op);
}

/// The same, for a rule with one output that needs the values of some inputs.
Shapes movedShape(const Operands& op, Shape (*rule)(const Operands&), std::initializer_list<int> needed = {})
{
    requireSameType(op.input(0), op.output());
    return knowsAll(op, needed) ? Shapes{rule(op)} : Shapes();
}

Shapes filledShape(const Operands& op)
{
    require(op.input(1).elements() == 1, "it has {} values to fill with", op.input(1).elements());
    return knowsAll(op, {0}) ? Shapes{op.parameters(0)} : Shapes();
}

} // namespace

Shapes ofMovement(const Operands& op)
{
    switch (op.code()) {
    case OpCode::Reshape:
    case OpCode::Squeeze:
    case OpCode::ExpandDims: return movedShape(op, [](const Operands& same) { return same.shape(0); });
    case OpCode::Concatenation:
    case OpCode::Pack: return joinedShape(op);
    case OpCode::Unpack: return movedShapes(op, unpackedShapes);
    case OpCode::Split: return movedShapes(op, splitShapes, 1);
    case OpCode::SplitV: return movedShapes(op, splitShapes);
    case OpCode::Slice:
    case OpCode::StridedSlice: return movedShapes(op, slicedShape);
    case OpCode::Pad:
    case OpCode::Padv2:
    case OpCode::MirrorPad: return movedShape(op, paddedShape, {1});
    case OpCode::Tile: return movedShape(op, tiledShape, {1});
    case OpCode::Transpose: return movedShape(op, transposedShape, {1});
    case OpCode::ReverseV2: return movedShape(op, reversedShape, {1});
    case OpCode::BroadcastTo: return movedShape(op, broadcastTargetShape, {1});
    case OpCode::DepthToSpace:
    case OpCode::SpaceToDepth: return movedShape(op, blockShuffledShape);
    case OpCode::SpaceToBatchNd:
    case OpCode::BatchToSpaceNd: return movedShape(op, batchShuffledShape, {1, 2});
    case OpCode::Gather: return movedShape(op, gatheredShape);
    case OpCode::GatherNd: return movedShape(op, gatheredNdShape);
    case OpCode::Fill: return movedShapes(op, filledShape, 1);
    case OpCode::Shape:
    case OpCode::Rank:
        require(isInteger(op.output().type), "its output is {}, where integers are needed", nameOf(op.output().type));
        return {op.code() == OpCode::Shape ? Shape{rankOf(op)} : Shape()};
    default: return {};
    }
}

} // namespace weir::shape_rules
