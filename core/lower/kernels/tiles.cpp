#include "lower/kernels/tiles.h"

#include "lower/kernels/gather.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// A dense matrix that repeats this one along a dimension, for at least `length` positions.
Array repeatedUpTo(Builder& builder, const Array& matrix, int dimension, int length)
{
    const Array source = builder.addressable(matrix);
    const int period = matrix.shape[dimension];
    if (auto dimensions = dimensionsOf(source); dimensions && builder.constantOf(source)) {
        Axes& axes = (*dimensions)[dimension];
        axes.insert(axes.begin(), {ceilDiv(length, period), 0});
        return builder.packed(withDimensions(source, *dimensions));
    }
    Shape shape = matrix.shape;
    shape[dimension] = length;
    Array result = builder.allocateLike(matrix, shape);
    for (int first = 0; first < length; first += period) {
        const int count = std::min(period, length - first);
        builder.move(sliced(source, dimension, {0, count}), sliced(result, dimension, {first, count}));
    }
    return result;
}

} // namespace

Array matrixOf(Builder& builder, const Array& array, const Shape& batch, int index)
{
    const int rank = static_cast<int>(batch.size());
    Array part = builder.separable(array.reshaped(withRank(array.shape, rank + 2)));
    for (int dimension = rank - 1; dimension >= 0; --dimension) {
        part = sliced(part, dimension, {index % batch[dimension] % part.shape[dimension]});
        index /= batch[dimension];
    }
    return part.reshaped({part.shape[rank], part.shape[rank + 1]});
}

Array rotationsOf(Builder& builder, const Array& matrix, int dimension, int count)
{
    const Array copy = repeatedUpTo(builder, matrix, dimension, matrix.shape[dimension] + count - 1);
    const std::array<Bytes, 2> strides{Bytes{copy.shape[1]} * copy.elementBytes, copy.elementBytes};
    return withDimensions(
        copy, {{{count, strides[dimension]}}, {{matrix.shape[0], strides[0]}}, {{matrix.shape[1], strides[1]}}});
}

Array operandOfTile(Builder& builder, const Array& array, const Shape& result, int matrix, Slice rows)
{
    const Array whole = matrixOf(builder, array, {result.begin(), result.end() - 2}, matrix);
    Array part = whole.shape[0] == 1 ? whole : slicedOrCopied(builder, whole, 0, rows);
    const int columns = part.shape[1];
    if (columns == 1) {
        return part;
    }
    const Array copy = repeatedUpTo(builder, part, 1, columns + rows.count - 1);
    const Bytes bytes = copy.elementBytes;
    const Bytes pitch = part.shape[0] == 1 ? 0 : copy.shape[1] * bytes;
    const Array rotated = withDimensions(copy, {{{rows.count, pitch + bytes}}, {{columns, bytes}}});
    return pitch > 0 && builder.constantOf(copy) ? builder.packed(rotated) : rotated;
}

void noteTilesOfBinary(Builder& builder, const KernelSpec& spec, const std::array<Array, 2>& operands,
                       const Array& output)
{
    const int side = builder.tileRecipeOf(operands[0]) ? 0 : 1;
    const TileRecipe* before = builder.tileRecipeOf(operands[side]);
    if (!before || operands[side].elements() != output.elements() || output.rank() < 2 ||
        output.shape.back() != before->columns || output.shape.end()[-2] != before->rows) {
        return;
    }
    auto compute = [=](Builder& into, int matrix, Slice rows) {
        std::array<Array, 2> tiles;
        tiles[side] = before->compute(into, matrix, rows).as(operands[side].format);
        tiles[1 - side] = operandOfTile(into, operands[1 - side], output.shape, matrix, rows);
        Array result = into.allocateLike(output, tiles[side].shape);
        applyInto(into, spec, tiles[0], tiles[1], result);
        return result;
    };
    builder.noteTileRecipe(output, {before->rows, before->columns, std::move(compute)});
}

} // namespace weir::lower
