#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/operators/families.h"
#include "lower/operators/reduced.h"
#include "lower/operators/weighted.h"
#include "lower/scales.h"

#include <numeric>

// The formulas are those of docs/hardware/lowering.md, sections 4.2 and 4.3.
namespace weir::lower {
namespace {

using program::KernelKind;
using program::Rounding;

/// What turns a sum into a result.
struct Finish {
    program::Scale scale;
    Rounding rounding;
    Format format;
};

double sumFactorOf(const Site& site)
{
    return double{site.input().scale()} / site.output().scale();
}

Finish finishOf(const Site& site)
{
    const reference::Multiplier factor = reference::quantiseMultiplier(sumFactorOf(site));
    return site.op.code == OpCode::Mean ? Finish{scaleOf(reference::meanMultiplier(factor, reducedCount(site))),
                                                 Rounding::Double, formatOf(site.output())}
                                        : Finish{scaleOf(factor), Rounding::Natural, formatOf(site.output())};
}

Array sumWindows(Builder& builder, const Array& image, int height, int width, const Finish& finish)
{
    const Shape& shape = image.shape;
    Array sums = builder.allocate({shape[0], shape[1] - height + 1, shape[2] - width + 1, shape[3]}, finish.format);
    const program::Window window{{.taps = height}, {.taps = width}};
    slide(builder, summingKernel(window, shape[3], image.format, finish.format, {0, finish.scale}, finish.rounding),
          image, sums);
    return sums;
}

/// A window with a single output leaves most of the MAC array idle, so a large one is first summed along one axis.
Array partlySummed(Builder& builder, Reduced& reduced)
{
    constexpr int fewestWorthwhile = 128;
    constexpr int mostBytesInInt16 = 128;
    Array image = reduced.image;
    if (image.elementBytes > 1 || reduced.count() < fewestWorthwhile || image.shape[0] * reduced.resultShape()[1] > 1) {
        return image;
    }
    if (!reduced.spansHeight || image.shape[1] > hardware::maxFilterHeight) {
        if (reduced.spansHeight && image.shape[2] <= mostBytesInInt16) {
            return sumWindows(builder, image, 1, image.shape[2], {{}, Rounding::Natural, plainInt16});
        }
        const int rows = largestDivisor(reduced.count(), hardware::maxFilterHeight / 2);
        image = image.reshaped({1, rows, reduced.count() / rows, image.shape[3]});
    }
    return image.shape[1] < 4 ? image
                              : sumWindows(builder, image, image.shape[1], 1, {{}, Rounding::Natural, plainInt16});
}

/// Whether known streams, or what the request allows beyond them, let a convolution apply this finish itself.
bool finishesInPlace(const Builder& builder, Format input, const Finish& finish)
{
    return input.type == finish.format.type &&
           (input.type != program::ElementType::Int16 || finish.rounding == Rounding::Natural ||
            !builder.request().conservative);
}

Array finished(Builder& builder, const Array& sums, const Finish& finish)
{
    Array result = builder.allocate(sums.shape, finish.format);
    scaleInto(builder, sums, finish.scale, finish.rounding, result);
    return result;
}

Array sumUnderWindow(Builder& builder, Reduced& reduced, const Finish& finish)
{
    Array image = partlySummed(builder, reduced);
    const Shape results = reduced.resultShape();
    int height = image.shape[1] / results[1];
    const int values = height * image.shape[2];
    if (height > hardware::maxFilterHeight || values > hardware::maxFilterArea) {
        image = builder.addressable(image.reshaped({results[0], results[1], values, results[3]}));
        height = 1;
    }
    if (values <= hardware::maxFilterArea && finishesInPlace(builder, image.format, finish)) {
        return sumWindows(builder, image, height, image.shape[2], finish);
    }
    std::optional<Array> total;
    for (int first = 0; first < image.shape[2]; first += hardware::maxFilterArea) {
        const int width = std::min(image.shape[2] - first, hardware::maxFilterArea);
        const Array part =
            sumWindows(builder, sliced(image, 2, {first, width}), height, width, {{}, Rounding::Natural, plainInt32});
        total = total ? apply(builder, Formula(KernelKind::Add), *total, part) : part;
    }
    return finished(builder, *total, finish);
}

Array sumOverDepth(Builder& builder, const Reduced& reduced, const Finish& finish)
{
    Shape shape = reduced.kept;
    shape.push_back(reduced.count());
    const Array rows = reduced.image.reshaped(shape);
    shape.back() = 1;
    if (!finishesInPlace(builder, rows.format, finish)) {
        const Array sums = builder.allocate(shape, plainInt32);
        applyPerPixel(builder, Formula(KernelKind::ReduceSum).kernel(rows.format, plainInt32), rows, sums);
        return finished(builder, sums, finish);
    }
    Array result = builder.allocate(shape, finish.format);
    Compute kernel = Formula(KernelKind::Convolution, {}, finish.rounding).kernel(rows.format, finish.format);
    kernel.records = {{0, finish.scale}};
    multiplyRows(builder, kernel, {.inputs = reduced.count(), .values = std::vector<std::int16_t>(reduced.count(), 1)},
                 rows, result);
    return result;
}

void lowerSum(Builder& builder, const Site& site)
{
    Reduced reduced(builder, site, builder.arrayOf(site.op.input(0)), hardware::maxSize);
    const bool isOneRow = reduced.isInnermost && reduced.count() <= hardware::maxSize;
    reduced.define(builder, site,
                   isOneRow ? sumOverDepth(builder, reduced, finishOf(site))
                            : sumUnderWindow(builder, reduced, finishOf(site)));
}

/// Reverses the order of the stored values.
Array complemented(Builder& builder, const Array& array)
{
    const ValueRange range = limitsOf(array.format.type);
    return apply(builder, Formula(KernelKind::Sub), scalar(builder, range.lowest + range.highest, array.format), array,
                 array.format);
}

Array maximumUnder(Builder& builder, const program::Window& window, const Array& image, const Shape& results)
{
    Array maximum = builder.allocateLike(image, results);
    Compute kernel = Formula(KernelKind::MaxPool).kernel(image.format, image.format);
    kernel.window = window;
    slide(builder, kernel, image, maximum);
    return maximum;
}

void lowerExtreme(Builder& builder, const Site& site)
{
    const bool isLeast = site.op.code == OpCode::ReduceMin || site.op.code == OpCode::ReduceAll;
    const Array input = builder.arrayOf(site.op.input(0)).raw();
    const Reduced reduced(builder, site, isLeast ? complemented(builder, input) : input, hardware::maxPoolHeight);
    const Array maximum = maximumUnder(builder, reduced.window(), reduced.image, reduced.resultShape());
    reduced.define(builder, site, isLeast ? complemented(builder, maximum) : maximum);
}

/// For up to 128 classes of 8 bits. The key 256 * x + 2 * (127 - class) is greatest for the first of the maxima.
void searchByKeys(Builder& builder, const Reduced& reduced, bool isLeast, const Array& indices)
{
    const int classes = reduced.count();
    const int count = static_cast<int>(indices.elements());
    const bool isUnsigned = reduced.image.format.type == program::ElementType::UInt8;
    const Format centred{reduced.image.format.type, isUnsigned ? 128 : 0};
    const Array keys = builder.allocate({1, count, classes, 1}, plainInt16);
    Compute kernel = Formula(KernelKind::Depthwise, {}, Rounding::Natural).kernel(centred, plainInt16);
    kernel.filter =
        shareFilter({.outputs = classes, .values = std::vector<std::int16_t>(classes, isLeast ? -128 : 128)});
    for (int index = 0; index < classes; ++index) {
        kernel.records.push_back({127 - index - (isLeast ? 128 : 0), {2, 0}});
    }
    Shape shape = reduced.kept;
    shape.push_back(classes);
    applyPerPixel(builder, kernel, reduced.image.reshaped(shape), keys.reshaped(shape));
    Array lowBytes = maximumUnder(builder, reduced.window(), keys, indices.shape);
    lowBytes.elementBytes = 1;
    applyWeight(builder, lowBytes.as({program::ElementType::UInt8, 0}), -1, {254, {1, 1}}, indices);
}

/// Marks what falls short of the maximum with -32767, subtracts each position, and takes the greatest.
void searchByMarks(Builder& builder, const Reduced& reduced, const Array& image, const Array& indices)
{
    const Array maximum = maximumUnder(builder, reduced.window(), image, indices.shape);
    const Format marked{image.format.type, image.elementBytes == 1 ? 1 : 0};
    const Formula shortfall = Formula(KernelKind::Sub).clampedTo({marked.zeroPoint - 1, marked.zeroPoint});
    const Array flags = apply(builder, shortfall, image, maximum, marked);
    const Array marks = builder.allocate(image.shape, plainInt16);
    applyWeight(builder, flags, 1, {0, {32767, 0}}, marks);
    std::vector<std::int64_t> positions(reduced.count());
    std::iota(positions.begin(), positions.end(), 0);
    const Array keys = apply(builder, Formula(KernelKind::Sub), marks,
                             builder.constant(positions, {reduced.count(), 1}, plainInt16), plainInt16);
    applyInto(builder, Formula(KernelKind::Sub), scalar(builder, 0, plainInt16),
              maximumUnder(builder, reduced.window(), keys, indices.shape), indices);
}

void lowerSearch(Builder& builder, const Site& site)
{
    const bool isLeast = site.op.code == OpCode::ArgMin;
    const Reduced reduced(builder, site, builder.arrayOf(site.op.input(0)).raw(), 1);
    const bool usesKeys = reduced.isInnermost && reduced.image.elementBytes == 1 && reduced.count() <= 128;
    const Shape shape = usesKeys ? Shape{1, static_cast<int>(elementsOf(reduced.kept)), 1, 1} : reduced.resultShape();
    const Array result =
        builder.allocateLike({.elementBytes = bitsOf(site.output().type) / 8, .format = plainInt32}, shape);
    Array indices = result;
    indices.elementBytes = 4;
    if (usesKeys) {
        searchByKeys(builder, reduced, isLeast, indices);
    } else {
        searchByMarks(builder, reduced, isLeast ? complemented(builder, reduced.image) : reduced.image, indices);
    }
    if (result.elementBytes == 8) {
        indices.offset += 4;
        builder.fill(indices, 0);
    }
    reduced.define(builder, site, result);
}

} // namespace

std::vector<Rule> reductionRules()
{
    using enum OpCode;
    const Condition narrowSums{"An int16 sum must have at most 65,536 values.", "Reduce in two steps.",
                               [](const Site& site) {
                                   return findingIf(site.input().type == DataType::Int16 && reducedCount(site) > 65536,
                                                    "It has {}.", formatCount(reducedCount(site)));
                               }};
    const Condition wideIndices{"The output must be int32 or int64.", "Ask for int32 indices.", [](const Site& site) {
                                    const DataType type = site.output().type;
                                    return findingIf(type != DataType::Int32 && type != DataType::Int64, "It is {}.",
                                                     nameOf(type));
                                }};
    return {
        {{Mean, Sum},
         "A depthwise convolution with weights of 1, over any axes; over the last axis, a 1x1 convolution. A large "
         "window is summed in steps and rounded once.",
         reductionConditions({sharedType(quantisedTypes()), singleScales(), moderateFactor(sumFactorOf), narrowSums},
                             1 << 23),
         lowerSum},
        {{ReduceMax, ReduceMin, ReduceAny, ReduceAll},
         "A max pool, over any axes. For a minimum, the values are complemented before and after.",
         reductionConditions({sharedType({DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Bool})},
                             hardware::maxPoolArea),
         lowerExtreme},
        {{ArgMax, ArgMin},
         "A max pool over keys that join value and position, along any axis.",
         reductionConditions({inputType(quantisedTypes()), wideIndices}, 32767),
         lowerSearch},
    };
}

} // namespace weir::lower
