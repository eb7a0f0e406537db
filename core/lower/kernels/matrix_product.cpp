#include "lower/kernels/matrix_product.h"

#include "lower/kernels/finding.h"
#include "lower/kernels/tiles.h"

#include <algorithm>
#include <numeric>

// Only a second input can be broadcast, so the plain way multiplies one operand by a single row of the other, and takes
// two operations for each such row.
//
// Two operations can make many rows of a result if each meets a view of the other operand of its own. No known stream
// has a stride of 0, which would give them all the same one; but views may overlap, so row i can meet that operand
// rotated by i places. Attention has no need to undo this. The keys are rotated, and so row i of the scores is. A
// softmax does not mind the order of its classes, and nor does the sum of the second product, if the values are
// rotated likewise. So a tile of rows goes from the queries to the result, and all the scores never exist at once.

namespace weir::lower {
namespace {

/// With fewer rows, the rotated copies cost more than a few per cent of the time.
constexpr int fewestRowsToTile = 16;
/// A softmax, two products and the copies for them, roughly.
constexpr std::int64_t operationsPerTile = 34;
/// What one multiplication may write, if it has more rows than `fewestRowsOfProducts`. A schedule can make them in
/// stripes, but one with room to spare would not.
constexpr Bytes mostBytesOfProducts = Bytes{512} * 1024;
constexpr int fewestRowsOfProducts = 8;
/// That bound grows with the operator, so that splitting adds at most so many multiplications to each product.
constexpr Bytes mostPartsOfProduct = 32;
/// Columns from which a product takes longer to lower than the rest of the network takes to lower twice.
constexpr int fewestColumnsToLeaveOut = 64;

/// The size of the fewest equal parts that are no larger than `most`.
int evenPart(int size, int most)
{
    return ceilDiv(size, ceilDiv(size, most));
}

Shape batchOf(const Array& matrices)
{
    return {matrices.shape.begin(), matrices.shape.end() - 2};
}

/// Of each matrix of a product's result, if it may have this share of the usual number.
int tileCount(const Array& output, double share)
{
    const auto usual = static_cast<std::int64_t>(share * ceilDiv(output.shape.end()[-2], usualTileRows));
    const std::int64_t most = mostKernelsPerOperator / operationsPerTile / elementsOf(batchOf(output));
    return static_cast<int>(std::max<std::int64_t>(std::min(usual, most), 1));
}

/// output[r, n] = the sum over k of rows[r, k] * matrices[r, n, k]. The whole product has `allRows` such rows.
void multiplyRowsByMatrices(Builder& builder, const KernelSpec& sum, const Array& rows, const Array& matrices,
                            const Array& output, std::int64_t allRows)
{
    const int count = rows.shape[0];
    const int columns = matrices.shape[1];
    const int depth = matrices.shape[2];
    const Bytes fitting = std::max(mostBytesOfProducts / (Bytes{4} * columns * depth), allRows / mostPartsOfProduct);
    const int step = evenPart(count, std::max(static_cast<int>(fitting), fewestRowsOfProducts));
    for (int first = 0; first < count; first += step) {
        const Slice some{first, std::min(step, count - first)};
        const Array products = builder.allocate({some.count, columns, depth}, plainInt32);
        applyInto(builder, KernelSpec(program::KernelKind::Mul), sliced(matrices, 0, some),
                  sliced(rows, 0, some).reshaped({some.count, 1, depth}), products);
        // It follows the rows of the products whatever the layout of the output, so that they can roll.
        Compute kernel = sum.kernel(plainInt32, output.format);
        kernel.input() = viewOf(products);
        kernel.output = viewOf(sliced(output, 0, some).reshaped({some.count, columns, 1}));
        builder.add(std::move(kernel));
    }
}

void noteTilesOfProduct(Builder& builder, const KernelSpec& sum, const Array& left, const Array& right,
                        const Array& output)
{
    const int columns = output.shape.back();
    // A matrix's tiles come one after another, the tallest first, and share the rotations.
    auto compute = [=, rotations = Array()](Builder& into, int matrix, Slice rows) mutable {
        if (rows.first == 0) {
            rotations = rotationsOf(into, matrixOf(into, right, batchOf(output), matrix), 0, rows.count);
        }
        Array tile = into.allocate({rows.count, columns}, output.format);
        const Array all = into.addressable(matrixOf(into, left, batchOf(output), matrix));
        multiplyRowsByMatrices(into, sum, sliced(all, 0, rows), rotations, tile, output.elements() / columns);
        return tile;
    };
    builder.noteTileRecipe(output, {output.shape.end()[-2], columns, std::move(compute)});
}

/// Tiles pay if they take fewer operations, or if the left operand is larger than the right one and the result.
bool takesTiles(const Builder& builder, const TileRecipe* recipe, const Array& left, const Array& output)
{
    const int rows = output.shape.end()[-2];
    const int columns = output.shape.back();
    const int depth = left.shape.back();
    if (!recipe || recipe->rows != rows || recipe->columns != depth || batchOf(left) != batchOf(output) ||
        std::min(rows, depth) < fewestRowsToTile || columns > builder.capabilities().maxSize) {
        return false;
    }
    const std::int64_t tiled =
        elementsOf(batchOf(output)) * tileCount(output, builder.shareOfTiles()) * operationsPerTile;
    const std::int64_t plain = operationsPerTile + std::int64_t{2} * (std::min(rows, depth) + std::min(rows, columns));
    const bool isLarge = std::int64_t{rows} * depth > (std::int64_t{rows} + depth) * columns;
    return tiled <= std::min(plain * (isLarge ? 8 : 1), mostKernelsPerOperator);
}

void multiplyTiles(Builder& builder, const KernelSpec& sum, const TileRecipe& recipe, ElementFormat format,
                   const Array& right, const Array& output)
{
    const Shape batch = batchOf(output);
    const int height = ceilDiv(recipe.rows, tileCount(output, builder.shareOfTiles()));
    // A row of scores, and one more of each operand's rotated copy.
    const Bytes rowBytes = recipe.columns + Bytes{2} * output.shape.back();
    builder.noteTallerTiles((height - ceilDiv(recipe.rows, tileCount(output, 1))) * rowBytes);
    for (int matrix = 0; matrix < elementsOf(batch); ++matrix) {
        const Array result = matrixOf(builder, output, batch, matrix);
        Array rotations;
        for (int first = 0; first < recipe.rows; first += height) {
            const Slice rows{first, std::min(height, recipe.rows - first)};
            const Array tile = builder.addressable(recipe.compute(builder, matrix, rows)).as(format);
            if (first == 0) {
                rotations = rotationsOf(builder, matrixOf(builder, right, batch, matrix), 1, height);
            }
            multiplyRowsByMatrices(builder, sum, tile, rotations, sliced(result, 0, rows),
                                   elementsOf(batch) * recipe.rows);
        }
    }
}

void multiplyByColumns(Builder& builder, const KernelSpec& sum, Array left, Array right, const Array& output)
{
    Shape shape = output.shape;
    shape.back() = left.shape.back();
    left = builder.addressable(broadcast(builder.separable(left), shape));
    right = builder.addressable(right);
    const int columns = output.shape.back();
    const bool isLeftOut = columns >= fewestColumnsToLeaveOut && builder.leavesIncomplete(output);
    for (int column = 0; column < (isLeftOut ? 1 : columns); ++column) {
        const Array products = builder.allocate(shape, plainInt32);
        applyInto(builder, KernelSpec(program::KernelKind::Mul), left, sliced(right, right.rank() - 2, {column}),
                  products);
        applyPerPixel(builder, sum.kernel(plainInt32, output.format), products,
                      sliced(output, output.rank() - 1, {column}));
    }
}

} // namespace

Array withLastTwoSwapped(Builder& builder, const Array& array)
{
    std::vector<int> order(array.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[array.rank() - 1], order[array.rank() - 2]);
    return transposed(builder.separable(array), order);
}

void multiplyVariables(Builder& builder, const KernelSpec& sum, const Array& left, const Array& right,
                       const Array& output)
{
    const Array turned = withLastTwoSwapped(builder, output);
    if (const TileRecipe* ofLeft = builder.tileRecipeOf(left); takesTiles(builder, ofLeft, left, output)) {
        multiplyTiles(builder, sum, *ofLeft, left.format, right, output);
    } else if (const TileRecipe* ofRight = builder.tileRecipeOf(right); takesTiles(builder, ofRight, right, turned)) {
        multiplyTiles(builder, sum, *ofRight, right.format, left, turned);
    } else {
        const auto [narrower, wider] = std::minmax(output.shape.back(), turned.shape.back());
        const bool loopsOverWider = narrower > 1 && narrower < wider && wider <= fewestRowsToTile &&
                                    builder.takes(Alternative::FewerProducts, right);
        if ((output.shape.back() == narrower) != loopsOverWider) {
            multiplyByColumns(builder, sum, left, right, output);
        } else {
            multiplyByColumns(builder, sum, right, left, turned);
        }
        noteTilesOfProduct(builder, sum, left, right, output);
        noteTilesOfProduct(builder, sum, right, left, turned);
    }
}

Array multiplyNatively(Builder& builder, const KernelSpec& product, const Array& left, const Array& right,
                       const Shape& shape, ElementFormat format)
{
    const Array allRows = builder.addressable(left);
    const Array allColumns = builder.addressable(right);
    std::vector<int> order = memoryOrderOf(allRows);
    std::ranges::stable_partition(order, [&](int dimension) { return dimension + 1 < allRows.rank(); });
    Array output = builder.allocate(shape, format, order);
    const Shape batch = batchOf(output);
    const int maxSize = builder.capabilities().maxSize;
    for (int matrix = 0; matrix < elementsOf(batch); ++matrix) {
        const Array rows = matrixOf(builder, allRows, batch, matrix);
        const Array result = matrixOf(builder, output, batch, matrix);
        for (int first = 0; first < rows.shape[0]; first += maxSize) {
            const Slice some{first, std::min(maxSize, rows.shape[0] - first)};
            Compute kernel = product.kernel(left.format, format);
            kernel.inputs = {viewOf(sliced(rows, 0, some).reshaped({some.count, 1, rows.shape[1]})),
                             viewOf(matrixOf(builder, allColumns, batch, matrix))};
            kernel.output = viewOf(sliced(result, 0, some).reshaped({some.count, 1, result.shape[1]}));
            builder.add(std::move(kernel));
        }
    }
    return output;
}

} // namespace weir::lower
