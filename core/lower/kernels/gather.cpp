#include "lower/kernels/gather.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"

#include <algorithm>

// A list of positions is split into interleaved sequences, for each period up to a limit, and each sequence greedily
// into evenly spaced stretches. The period with the fewest wins, and each stretch is one strided copy.
namespace weir::lower {
namespace {

constexpr int longestPeriod = 32;

std::vector<SlicePair> pairsWithPeriod(const std::vector<int>& positions, int period,
                                       const std::function<bool(int, int)>& mayJoin)
{
    std::vector<SlicePair> pairs;
    for (int phase = 0; phase < period; ++phase) {
        for (int output = phase; output < std::ssize(positions); output += period) {
            const int step = output == phase ? 0 : positions[output] - positions[output - period];
            if (output > phase && (!mayJoin || mayJoin(output - period, output)) &&
                (pairs.back().input.count == 1 || pairs.back().input.step == step)) {
                pairs.back().input.step = step;
                pairs.back().output.count = ++pairs.back().input.count;
            } else {
                pairs.push_back({{output, 1, period}, {positions[output]}});
            }
        }
    }
    return pairs;
}

Array withStrides(Builder& builder, const Array& array, int dimension)
{
    const auto dimensions = dimensionsOf(array);
    return dimensions && (*dimensions)[dimension].size() <= 1 ? array : builder.packed(array);
}

Array copiedByPairs(Builder& builder, const Array& array, int dimension, const std::vector<SlicePair>& pairs, int count)
{
    const Array source = withStrides(builder, array, dimension);
    Shape shape = array.shape;
    shape[dimension] = count;
    Array result = builder.allocateLike(source, shape, memoryOrderOf(source));
    for (const SlicePair& pair : pairs) {
        builder.move(sliced(source, dimension, pair.input), sliced(result, dimension, pair.output));
    }
    return result;
}

/// Picks channels with weights of 0 and 1, which takes one kernel whatever their order.
Array pickedChannels(Builder& builder, const Array& array, const std::vector<int>& positions)
{
    Shape shape = array.shape;
    shape.back() = static_cast<int>(positions.size());
    Array result = builder.allocateLike(array, shape);
    weights::Filter filter{.outputs = shape.back(), .inputs = array.shape.back()};
    filter.values.resize(positions.size() * filter.inputs);
    for (int channel = 0; channel < filter.outputs; ++channel) {
        filter.values[channel * filter.inputs + positions[channel]] = 1;
    }
    Compute kernel = KernelSpec(program::KernelKind::Convolution, {}, program::Rounding::Natural)
                         .kernel(array.format.raw(), array.format.raw());
    kernel.records.resize(positions.size());
    kernel.filter = shareFilter(std::move(filter));
    applyPerPixel(builder, std::move(kernel), array, result);
    return result;
}

} // namespace

std::vector<SlicePair> slicePairsOf(const std::vector<int>& positions, const std::function<bool(int, int)>& mayJoin)
{
    std::vector<SlicePair> best = pairsWithPeriod(positions, 1, mayJoin);
    for (int period = 2; period <= longestPeriod && period < std::ssize(best); ++period) {
        if (auto pairs = pairsWithPeriod(positions, period, mayJoin); pairs.size() < best.size()) {
            best = std::move(pairs);
        }
    }
    return best;
}

Array gathered(Builder& builder, const Array& array, int dimension, const std::vector<int>& positions)
{
    const std::vector<SlicePair> pairs = slicePairsOf(positions);
    if (pairs.size() == 1) {
        return slicedOrCopied(builder, array, dimension, pairs.front().input);
    }
    constexpr int mostPickedChannels = 512;
    const int count = static_cast<int>(positions.size());
    const bool hasShortSlices = 8 * std::ssize(pairs) > count || std::ranges::any_of(pairs, [](const SlicePair& s) {
                                    return s.input.step != 1 || s.output.step != 1;
                                });
    if (dimension == array.rank() - 1 && hasShortSlices && array.elementBytes <= 2 &&
        std::max(count, array.shape.back()) <= mostPickedChannels) {
        return pickedChannels(builder, array, positions);
    }
    return copiedByPairs(builder, array, dimension, pairs, count);
}

Array slicedOrCopied(Builder& builder, const Array& array, int dimension, Slice slice)
{
    if (slice.step < 0 && slice.count > 1) {
        return copiedByPairs(builder, array, dimension, {{{0, slice.count}, slice}}, slice.count);
    }
    const auto view = trySlice(array, dimension, slice);
    return view ? *view : sliced(builder.packed(array), dimension, slice);
}

Array repeated(Builder& builder, const Array& array, int dimension, int repeats)
{
    const Array source = builder.separable(array);
    std::vector<Axes> dimensions = *dimensionsOf(source);
    dimensions[dimension].push_back({repeats, 0});
    return withDimensions(source, dimensions);
}

Array tiledCopies(Builder& builder, const Array& array, const std::vector<int>& repeats)
{
    const Array source = builder.separable(array);
    std::vector<Axes> dimensions = *dimensionsOf(source);
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
        dimensions[i].insert(dimensions[i].begin(), {repeats[i], 0});
    }
    return withDimensions(source, dimensions);
}

Array lowPartsOf(Array array, ElementFormat format)
{
    array.elementBytes = program::bytesOf(format.type);
    return array.as(format);
}

Array splitElements(const Array& array, ElementFormat format)
{
    Array parts = lowPartsOf(array, format);
    parts.shape.push_back(array.elementBytes / parts.elementBytes);
    parts.axes.push_back({parts.shape.back(), parts.elementBytes});
    parts.axes = merged(parts.axes);
    return parts;
}

Array joinedElements(Builder& builder, const Array& parts, const Shape& shape, ElementFormat format)
{
    Array whole = builder.allocate(shape, format);
    builder.move(parts, splitElements(whole, parts.format));
    return whole;
}

Array lookedUp(Builder& builder, const Array& table, const Array& indices)
{
    const auto whole = [&](const Array& array) { return builder.isWholeValue(array) ? array : builder.packed(array); };
    // With the gathered axis outermost in each plane, a row is all that one index picks.
    const std::vector order = {0, 2, 1, 3};
    const Array rows = whole(transposed(builder.separable(table), order));
    const Shape& shape = rows.shape;
    const Array result = builder.allocateLike(rows, {shape[0], indices.shape[1], shape[2], shape[3]});
    builder.addLookup(
        rows.value,
        {whole(indices).value, shape[0], shape[1], indices.shape[1], Bytes{rows.elementBytes} * shape[2] * shape[3]},
        result.value);
    return transposed(result, order);
}

} // namespace weir::lower
