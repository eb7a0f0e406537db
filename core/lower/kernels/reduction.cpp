#include "lower/kernels/reduction.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/convolution.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/gather.h"
#include "lower/kernels/reduction_layout.h"
#include "lower/kernels/window.h"

#include <algorithm>
#include <numeric>

// The input is seen as an image whose reduced dimensions lie under one window. A sum is then a filter of ones, in steps
// if the window is too large; a maximum is a max pool; and its position is the maximum of keys that hold both.
namespace weir::lower {
namespace {

using program::KernelKind;
using program::Rounding;

/// Channels that neighbouring pixels are merged into. A filter has weights and a record for each.
constexpr int deepestPooledPixel = 256;
constexpr int deepestFilteredPixel = 64;

Array sumWindows(Builder& builder, const Array& image, int height, int width, const Requantisation& requantisation)
{
    const Shape& shape = image.shape;
    Array sums =
        builder.allocate({shape[0], shape[1] - height + 1, shape[2] - width + 1, shape[3]}, requantisation.format);
    const program::Window window{{.taps = height}, {.taps = width}};
    slideWindow(builder,
                summingKernel(window, shape[3], image.format, requantisation.format, {0, requantisation.scale},
                              requantisation.rounding),
                image, sums);
    return sums;
}

/// A window with a single output leaves most of the MAC array idle, so a large one is first reduced along one axis.
bool takesTwoSteps(Builder& builder, const ReductionLayout& layout)
{
    constexpr int fewestWorthwhile = 128;
    constexpr int fewestToTry = 16;
    if (layout.count() < fewestToTry || layout.image.shape[0] * layout.resultShape()[1] > 1) {
        return false;
    }
    return layout.count() >= fewestWorthwhile ? !builder.takes(Alternative::NoPartialResults, layout.image)
                                              : builder.takes(Alternative::PartialResults, layout.image);
}

Array partlySummed(Builder& builder, ReductionLayout& layout)
{
    constexpr int mostBytesInInt16 = 128;
    const Capabilities& capabilities = builder.capabilities();
    Array image = layout.image;
    if (image.elementBytes > 1 || !takesTwoSteps(builder, layout)) {
        return image;
    }
    if (!layout.spansHeight || image.shape[1] > capabilities.maxFilterHeight) {
        if (layout.spansHeight && image.shape[2] <= mostBytesInInt16) {
            return sumWindows(builder, image, 1, image.shape[2], {{}, Rounding::Natural, plainInt16});
        }
        const int rows = largestDivisor(layout.count(), capabilities.maxFilterHeight / 2);
        image = image.reshaped({1, rows, layout.count() / rows, image.shape[3]});
    }
    return image.shape[1] < 4 ? image
                              : sumWindows(builder, image, image.shape[1], 1, {{}, Rounding::Natural, plainInt16});
}

/// Whether a convolution may requantise so itself. For int16, no known stream shows double rounding there, nor narrow
/// accumulators where only those have a whole multiplier.
bool requantisesInPlace(const Builder& builder, ElementFormat input, const Requantisation& requantisation)
{
    const Capabilities& capabilities = builder.capabilities();
    const bool isKnown =
        requantisation.rounding == Rounding::Natural && capabilities.wideMultiplierBits == capabilities.multiplierBits;
    return input.type == requantisation.format.type &&
           (input.type != program::ElementType::Int16 || isKnown ||
            !(builder.avoids(Behaviour::Int16DoubleRounding) || builder.avoids(Behaviour::Int16NarrowAccumulators)));
}

Array requantised(Builder& builder, const Array& sums, const Requantisation& requantisation)
{
    Array result = builder.allocate(sums.shape, requantisation.format);
    scaleInto(builder, sums, requantisation.scale, requantisation.rounding, result);
    return result;
}

Array sumUnderWindow(Builder& builder, ReductionLayout& layout, const Requantisation& requantisation)
{
    const Capabilities& capabilities = builder.capabilities();
    if (layout.count() > capabilities.maxFilterHeight) {
        layout.deepen(deepestFilteredPixel); // It cannot be turned to read whole rows.
    }
    Array image = partlySummed(builder, layout);
    const Shape results = layout.resultShape();
    int height = image.shape[1] / results[1];
    const int values = height * image.shape[2];
    if (height > capabilities.maxFilterHeight || values > capabilities.maxFilterArea) {
        image = builder.addressable(image.reshaped({results[0], results[1], values, results[3]}));
        height = 1;
    }
    if (values <= capabilities.maxFilterArea && requantisesInPlace(builder, image.format, requantisation)) {
        return sumWindows(builder, image, height, image.shape[2], requantisation);
    }
    std::optional<Array> total;
    // The shortest part comes first, since nothing hides the fetch of its weights.
    for (int first = 0, width = 0; first < image.shape[2]; first += width) {
        width = (image.shape[2] - first - 1) % capabilities.maxFilterArea + 1;
        const Array part =
            sumWindows(builder, sliced(image, 2, {first, width}), height, width, {{}, Rounding::Natural, plainInt32});
        total = total ? apply(builder, KernelSpec(KernelKind::Add), *total, part) : part;
    }
    return requantised(builder, *total, requantisation);
}

Array sumOverDepth(Builder& builder, const ReductionLayout& layout, const Requantisation& requantisation)
{
    Shape shape = layout.kept;
    shape.push_back(layout.count());
    const Array rows = layout.image.reshaped(shape);
    shape.back() = 1;
    if (!requantisesInPlace(builder, rows.format, requantisation)) {
        const Array sums = builder.allocate(shape, plainInt32);
        applyPerPixel(builder, KernelSpec(KernelKind::ReduceSum).kernel(rows.format, plainInt32), rows, sums);
        return requantised(builder, sums, requantisation);
    }
    Array result = builder.allocate(shape, requantisation.format);
    Compute kernel =
        KernelSpec(KernelKind::Convolution, {}, requantisation.rounding).kernel(rows.format, requantisation.format);
    kernel.records = {{0, requantisation.scale}};
    multiplyRows(builder, kernel, {.inputs = layout.count(), .values = std::vector<std::int16_t>(layout.count(), 1)},
                 rows, result);
    return result;
}

/// Reverses the order of the stored values.
Array complemented(Builder& builder, const Array& array)
{
    const ValueRange range = limitsOf(array.format.type);
    return apply(builder, KernelSpec(KernelKind::Sub), scalar(builder, range.lowest + range.highest, array.format),
                 array, array.format);
}

Array extremeUnder(Builder& builder, const program::Window& window, const Array& image, const Shape& results,
                   KernelKind kind = KernelKind::MaxPool)
{
    Array extreme = builder.allocateLike(image, results);
    Compute kernel = KernelSpec(kind).kernel(image.format, image.format);
    kernel.window = window;
    slideWindow(builder, kernel, image, extreme);
    return extreme;
}

/// Whole bricks are left as they are, if the window can be turned to follow them.
void deepenForPool(const Capabilities& capabilities, ReductionLayout& layout)
{
    if (layout.image.shape[3] % program::brickDepth != 0 || layout.count() > capabilities.maxFilterHeight) {
        layout.deepen(deepestPooledPixel);
    }
}

/// The first step takes the columns as channels, so it wastes least if they fill whole groups of those.
int rowsOfFirstStep(const Capabilities& capabilities, int pixels, int channels)
{
    const int group = capabilities.granularity.channels;
    const auto tapsWith = [&](int rows) {
        const std::int64_t columns = pixels / rows;
        return rows * ceilDiv(columns * channels, std::int64_t{group}) + columns * ceilDiv(channels, group);
    };
    int best = 1;
    for (int rows = 2; rows <= capabilities.maxFilterHeight; ++rows) {
        best = pixels % rows == 0 && tapsWith(rows) <= tapsWith(best) ? rows : best;
    }
    return best;
}

Array extremeInSteps(Builder& builder, const ReductionLayout& layout, KernelKind kind)
{
    const int channels = layout.image.shape[3];
    const int rows =
        layout.spansHeight ? layout.image.shape[1] : rowsOfFirstStep(builder.capabilities(), layout.count(), channels);
    const int columns = layout.count() / rows;
    const bool maySplit = std::min(rows, columns) >= 4 && layout.image.isDense();
    const bool isOnePixel = maySplit && builder.isModelInput(layout.image) &&
                            layout.image.shape[0] * layout.resultShape()[1] == 1 &&
                            std::int64_t{columns} * channels <= builder.capabilities().maxSize &&
                            builder.takes(Alternative::RowAsPixel, layout.image);
    if (!isOnePixel && (!maySplit || !takesTwoSteps(builder, layout))) {
        return extremeUnder(builder, layout.window(), layout.image, layout.resultShape(), kind);
    }
    // No window spans columns, so any of them may count as channels.
    const bool merges =
        channels % program::brickDepth != 0 && !builder.takes(Alternative::SeparateColumns, layout.image);
    const int merged = merges ? largestDivisor(columns, deepestPooledPixel / channels) : 1;
    const int width = isOnePixel ? 1 : columns / merged;
    const int depth = columns / width * channels;
    // A window along a row is fetched in one piece.
    const Array partial =
        width == 1 ? extremeUnder(builder, {{}, {.taps = rows}}, layout.image.reshaped({1, 1, rows, depth}),
                                  {1, 1, 1, depth}, kind)
                   : extremeUnder(builder, {{.taps = rows}, {}}, layout.image.reshaped({1, rows, width, depth}),
                                  {1, 1, width, depth}, kind);
    return extremeUnder(builder, {{}, {.taps = columns}}, partial.reshaped({1, 1, columns, channels}),
                        layout.resultShape(), kind);
}

/// For up to 128 classes of 8 bits. The key 256 * x + 2 * (127 - class) is greatest for the first of the maxima.
void searchByKeys(Builder& builder, const ReductionLayout& layout, bool isLeast, const Array& result)
{
    const int classes = layout.count();
    const int count = static_cast<int>(result.elements());
    const bool isUnsigned = layout.image.format.type == program::ElementType::UInt8;
    const ElementFormat centred{layout.image.format.type, isUnsigned ? 128 : 0};
    const Array keys = builder.allocate({1, count, classes, 1}, plainInt16);
    Compute kernel = KernelSpec(KernelKind::Depthwise, {}, Rounding::Natural).kernel(centred, plainInt16);
    kernel.filter =
        shareFilter({.outputs = classes, .values = std::vector<std::int16_t>(classes, isLeast ? -128 : 128)});
    for (int index = 0; index < classes; ++index) {
        kernel.records.push_back({127 - index - (isLeast ? 128 : 0), {2, 0}});
    }
    Shape shape = layout.kept;
    shape.push_back(classes);
    applyPerPixel(builder, kernel, layout.image.reshaped(shape), keys.reshaped(shape));
    const Array greatest = extremeUnder(builder, layout.window(), keys, result.shape);
    const ElementFormat bytes{program::ElementType::UInt8, 0};
    const weights::ScaleRecord fromLowByte{254, {1, 1}};
    if (result.elementBytes == 4) {
        Array lowBytes = greatest;
        lowBytes.elementBytes = 1;
        applyWeight(builder, lowBytes.as(bytes), -1, fromLowByte, result);
        return;
    }
    // No kernel writes int64, but a position fits its first byte, and the rest are channels of zeros.
    Compute spreading = KernelSpec(KernelKind::Convolution, {}, Rounding::Natural).kernel(bytes, bytes);
    spreading.records.resize(result.elementBytes);
    spreading.records.front() = fromLowByte;
    weights::Filter filter{.outputs = result.elementBytes, .inputs = 2, .values = {-1}};
    filter.values.resize(std::size_t{2} * filter.outputs);
    multiplyRows(builder, spreading, filter, denseArray(greatest.value, {count, 2}, 1, bytes),
                 denseArray(result.value, {count, filter.outputs}, 1, bytes));
}

/// Marks what falls short of the maximum with -32767, subtracts each position, and takes the greatest.
void searchByMarks(Builder& builder, const ReductionLayout& layout, const Array& image, const Array& indices)
{
    const Array maximum = extremeUnder(builder, layout.window(), image, indices.shape);
    const ElementFormat marked{image.format.type, image.elementBytes == 1 ? 1 : 0};
    const KernelSpec shortfall = KernelSpec(KernelKind::Sub).clampedTo({marked.zeroPoint - 1, marked.zeroPoint});
    const Array flags = apply(builder, shortfall, image, maximum, marked);
    const Array marks = builder.allocate(image.shape, plainInt16);
    applyWeight(builder, flags, 1, {0, {32767, 0}}, marks);
    std::vector<std::int64_t> positions(layout.count());
    std::iota(positions.begin(), positions.end(), 0);
    const Array keys = apply(builder, KernelSpec(KernelKind::Sub), marks,
                             builder.constant(positions, {layout.count(), 1}, plainInt16), plainInt16);
    applyInto(builder, KernelSpec(KernelKind::Sub), scalar(builder, 0, plainInt16),
              extremeUnder(builder, layout.window(), keys, indices.shape), indices);
}

} // namespace

Array reduceSum(Builder& builder, const Array& input, const std::vector<bool>& isReduced,
                const Requantisation& requantisation)
{
    const int maxSize = builder.capabilities().maxSize;
    ReductionLayout layout(builder, input, isReduced, maxSize);
    const bool isOneRow = layout.isInnermost && layout.count() <= maxSize;
    return layout.inInputOrder(isOneRow ? sumOverDepth(builder, layout, requantisation)
                                        : sumUnderWindow(builder, layout, requantisation));
}

Array reduceExtreme(Builder& builder, const Array& input, const std::vector<bool>& isReduced, bool isLeast)
{
    const bool complements = isLeast && !builder.capabilities().has(KernelKind::MinPool);
    ReductionLayout layout(builder, complements ? complemented(builder, input) : input, isReduced,
                           builder.capabilities().maxPoolHeight);
    deepenForPool(builder.capabilities(), layout);
    const Array extreme =
        extremeInSteps(builder, layout, isLeast && !complements ? KernelKind::MinPool : KernelKind::MaxPool);
    return layout.inInputOrder(complements ? complemented(builder, extreme) : extreme);
}

Array indexByPool(Builder& builder, const Array& input, const std::vector<bool>& isReduced, bool isLeast,
                  int indexBytes)
{
    ReductionLayout layout(builder, isLeast ? complemented(builder, input) : input, isReduced, 1);
    deepenForPool(builder.capabilities(), layout);
    const Array image = builder.addressable(layout.image);
    const bool writesAll =
        indexBytes == 4 || image.format.type == program::ElementType::Int8 || !builder.avoids(Behaviour::InferredTypes);
    const ElementFormat format = writesAll && indexBytes == 8 ? ElementFormat{program::ElementType::Int64} : plainInt32;
    const Array indices = builder.allocate(layout.resultShape(), format);
    // The pool gives 65,536 times the position, plus the value.
    Compute kernel = KernelSpec(KernelKind::ArgMaxX, {1, 16}, Rounding::Floor).kernel(image.format, format);
    kernel.window = layout.window();
    const int maxSize = builder.capabilities().maxSize;
    for (int batch = 0; batch < image.shape[0]; ++batch) {
        for (int first = 0; first < image.shape[1]; first += maxSize) {
            const auto partOf = [&](const Array& array) {
                const Array part =
                    sliced(sliced(array, 0, {batch}), 1, {first, std::min(maxSize, image.shape[1] - first)});
                return viewOf(part.reshaped({part.shape[1], part.shape[2], part.shape[3]}));
            };
            kernel.input() = partOf(image);
            kernel.output = partOf(indices);
            builder.add(kernel);
        }
    }
    if (writesAll) {
        return layout.inInputOrder(indices);
    }
    const Array wide = builder.allocate(indices.shape, {program::ElementType::Int64});
    Array half = lowPartsOf(wide, plainInt32);
    builder.move(indices, half);
    half.offset += half.elementBytes;
    builder.fill(half, 0);
    return layout.inInputOrder(wide);
}

Array indexOfExtreme(Builder& builder, const Array& input, const std::vector<bool>& isReduced, bool isLeast,
                     int indexBytes)
{
    const ReductionLayout layout(builder, input, isReduced, 1);
    const bool usesKeys = layout.isInnermost && layout.image.elementBytes == 1 && layout.count() <= 128;
    const Shape shape = usesKeys ? Shape{1, static_cast<int>(elementsOf(layout.kept)), 1, 1} : layout.resultShape();
    const Array result = builder.allocateLike({.elementBytes = indexBytes, .format = plainInt32}, shape);
    if (usesKeys) {
        searchByKeys(builder, layout, isLeast, result);
        return layout.inInputOrder(result);
    }
    Array indices = result;
    indices.elementBytes = 4;
    searchByMarks(builder, layout, isLeast ? complemented(builder, layout.image) : layout.image, indices);
    if (result.elementBytes == 8) {
        indices.offset += 4;
        builder.fill(indices, 0);
    }
    return layout.inInputOrder(result);
}

} // namespace weir::lower
