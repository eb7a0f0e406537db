#include "lower/kernels/convolution.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/tables.h"
#include "lower/kernels/window.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "reference/curves.h"
#include "reference/interpreter.h"

#include <algorithm>
#include <cmath>

// The steps are those of docs/hardware/lowering.md, section 7. Arrays are [rows, columns, classes], or [rows,
// columns, 1] with one value for each softmax, and every kernel but the first sees the same rows.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;
using program::Rounding;

/// 32-bit arithmetic on whole arrays.
class WideArithmetic {
public:
    explicit WideArithmetic(Builder& builder) : m_builder(builder) {}

    /// Copies these numbers beside the feature maps. A tiny kernel spends a third of its time waiting for a constant.
    void preload(std::vector<std::int64_t> values)
    {
        values.resize(roundUp(values.size(), std::size_t{alignment / 4}));
        const Array constants = m_builder.constant(values, {static_cast<int>(values.size())}, plainInt32);
        const Array copy = m_builder.allocateLike(constants, constants.shape);
        m_builder.move(constants, copy);
        for (int index = 0; index < std::ssize(values); ++index) {
            m_preloaded.emplace(values[index], sliced(copy, 0, {index}).reshaped({}));
        }
    }

    Array number(std::int64_t value)
    {
        const auto found = m_preloaded.find(value);
        return found != m_preloaded.end() ? found->second : scalar(m_builder, value);
    }
    Array add(const Array& a, const Array& b) { return apply(m_builder, KernelSpec(KernelKind::Add), a, b); }
    Array sub(const Array& a, const Array& b) { return apply(m_builder, KernelSpec(KernelKind::Sub), a, b); }
    Array shiftLeft(const Array& a, const Array& b)
    {
        return apply(m_builder, KernelSpec(KernelKind::ShiftLeft), a, b);
    }
    Array leadingZeros(const Array& a) { return apply(m_builder, KernelSpec(KernelKind::Clz), a, plainInt32); }

    Array mul(const Array& a, const Array& b, int shift)
    {
        return apply(m_builder, KernelSpec(KernelKind::Mul, {1, shift}), a, b);
    }

    Array shiftRight(const Array& a, const Array& b, ElementFormat format = plainInt32)
    {
        return apply(m_builder, KernelSpec(KernelKind::ShiftRight, {}, Rounding::Natural), a, b, format);
    }

    Array sumOfClasses(const Array& a)
    {
        Array sum = m_builder.allocate({a.shape[0], a.shape[1], 1}, plainInt32);
        applyPerPixel(m_builder, KernelSpec(KernelKind::ReduceSum).kernel(a.format, plainInt32), a, sum);
        return sum;
    }

private:
    Builder& m_builder;
    std::map<std::int64_t, Array> m_preloaded;
};

/// A pool takes as long over one channel as over `channels`. So each of many rows is first seen as a few stretches of
/// about that many classes, which may overlap, and this gives their maximum.
Array foldedClasses(Builder& builder, const Array& rows)
{
    constexpr std::int64_t fewestElementsToFold = 1024;
    const int channels = builder.capabilities().granularity.channels;
    const int classes = rows.shape[1];
    Slice best{.count = 1, .step = 0}; // Of the stretches' beginnings.
    const auto depthOf = [&](Slice stretches) { return classes - (stretches.count - 1) * stretches.step; };
    const auto costOf = [&](Slice stretches) {
        return (stretches.count > 1 ? std::max(stretches.count, 4) * ceilDiv(depthOf(stretches), channels) : 0) +
               depthOf(stretches);
    };
    for (int step = 2; step <= 4 * channels && 2 * step <= classes; ++step) {
        const Slice stretches{0, classes / step, step};
        best = costOf(stretches) < costOf(best) ? stretches : best;
    }
    if (best.count == 1 || rows.elements() < fewestElementsToFold || !builder.capabilities().has(KernelKind::SumPool)) {
        return rows;
    }
    const Bytes bytes = rows.elementBytes;
    const Array image = withDimensions(
        rows, {{}, dimensionsOf(rows)->front(), {{best.count, best.step * bytes}}, {{depthOf(best), bytes}}});
    Array folded = builder.allocateLike(rows, {rows.shape[0], depthOf(best)});
    Compute kernel = KernelSpec(KernelKind::MaxPool).kernel(rows.format, rows.format);
    kernel.window.x.taps = best.count;
    slideWindow(builder, kernel, image, folded.reshaped({1, rows.shape[0], 1, depthOf(best)}));
    return folded;
}

/// With the columns as its channels, the pool is well filled however few the classes are.
Array maximumOfTransposed(Builder& builder, const Array& input)
{
    const Shape& shape = input.shape;
    const Array turned = builder.packed(transposed(input, {0, 2, 1}));
    Array maximum = builder.allocateLike(input, {shape[0], shape[1], 1});
    Compute kernel = KernelSpec(KernelKind::MaxPool).kernel(input.format, input.format);
    kernel.window.x.taps = shape[2];
    slideWindow(builder, kernel, turned.reshaped({1, shape[0], shape[2], shape[1]}),
                maximum.reshaped({1, shape[0], 1, shape[1]}));
    return maximum;
}

Array maximumOfClasses(Builder& builder, const Array& input)
{
    const int count = input.shape[0] * input.shape[1];
    const Array rows = foldedClasses(builder, input.reshaped({count, input.shape[2]}));
    Array maximum = builder.allocateLike(input, {input.shape[0], input.shape[1], 1});
    Compute kernel = KernelSpec(KernelKind::MaxPool).kernel(input.format, input.format);
    kernel.window.x.taps = rows.shape[1];
    // Where it can stride from one softmax to the next, it reads whole rows and not a few bytes at a time.
    const int columns = rows.shape[1] <= builder.capabilities().maxStride && rows.isDense() ? input.shape[1] : 1;
    kernel.window.x.stride = columns > 1 ? rows.shape[1] : 1;
    slideWindow(builder, kernel, rows.reshaped({1, count / columns, columns * rows.shape[1], 1}),
                maximum.reshaped({1, count / columns, columns, 1}));
    return maximum;
}

/// Each input's exponential, less `droppedBits` of its 31 fraction bits.
Array exponentialsOf(Builder& builder, const OperatorContext& context, const Array& input, const Array& maximum,
                     int droppedBits)
{
    std::vector<std::int64_t> table(256);
    std::ranges::transform(reference::softmaxExponentials(context.input().scale(), context.op.options.beta),
                           table.begin(),
                           [&](std::int64_t exact) { return reference::scaleNatural(exact, {1, droppedBits}); });
    KernelSpec spec =
        KernelSpec(KernelKind::Sub).clampedTo({-128, 127}).withTable(share(bytesOf(table, DataType::Int32)));
    spec.arithmetic.activation.clipsAsInt8 = true;
    return apply(builder, spec, input, maximum, {program::ElementType::Int32, 127}).raw();
}

/// The terms of the first guess at a reciprocal, 48/17 - 32/17 x, and 1, all with 29 fraction bits.
constexpr std::int64_t guessOffset = 1515870810;
constexpr std::int64_t guessSlope = -1010580540;
constexpr std::int64_t fixedOne = 1 << 29;

Array reciprocalOf(WideArithmetic& wide, const Array& divisor)
{
    Array reciprocal = wide.add(wide.mul(divisor, wide.number(guessSlope), 31), wide.number(guessOffset));
    for (int iteration = 0; iteration < 3; ++iteration) {
        const Array error = wide.sub(wide.number(fixedOne), wide.mul(reciprocal, divisor, 31));
        reciprocal = wide.add(reciprocal, wide.mul(wide.mul(reciprocal, error, 31), wide.number(4), 0));
    }
    return reciprocal;
}

Array softmaxOfBytes(Builder& builder, const OperatorContext& context, const Array& input)
{
    constexpr int sumHeadroom = 12;
    // From this size, a second table saves more time than it takes to load.
    constexpr std::int64_t fewestForTwoTables = 4096;
    constexpr int mostRowsToPreload = 16;
    WideArithmetic wide(builder);
    const bool isLarge = input.elements() >= fewestForTwoTables;
    const bool isLast = isLarge && builder.capabilities().rearrangesOutputs() && input.shape[1] > 1 &&
                        std::ranges::count(context.model.outputs, context.op.outputs[0]) > 0 &&
                        builder.takes(Alternative::LastSoftmax, input);
    const Array maximum = isLast ? maximumOfTransposed(builder, input) : maximumOfClasses(builder, input);
    // With two tables, it is the input that waits for the reciprocal, in a quarter of the room.
    const bool looksUpTwice = isLarge && !isLast;
    const Array first = exponentialsOf(builder, context, input, maximum, looksUpTwice ? sumHeadroom : 0);
    const Array sum = wide.sumOfClasses(looksUpTwice ? first : wide.shiftRight(first, wide.number(sumHeadroom)));
    if (sum.elements() <= mostRowsToPreload && builder.capabilities().maxScalarBytes < 4) {
        wide.preload({1, 4, guessOffset, guessSlope, fixedOne});
    }
    // Multiplying by this stands for both of the reference's shifts, which would each need their amount worked out.
    const Array normaliser = wide.shiftLeft(wide.number(1), wide.leadingZeros(sum));
    const Array reciprocal = reciprocalOf(wide, wide.mul(sum, normaliser, 1));
    const Array quotient =
        wide.mul(looksUpTwice ? exponentialsOf(builder, context, input, maximum, 0) : first, reciprocal, 30);

    const ElementFormat format = formatOf(context.output());
    const bool isWide = format.type == program::ElementType::Int16;
    Array result = apply(builder, KernelSpec(KernelKind::Mul, {1, isWide ? 27 : 35}, Rounding::Natural), quotient,
                         normaliser, isWide ? plainInt32 : format);
    if (!isWide) {
        return result;
    }
    return apply(builder, KernelSpec(KernelKind::Mul), wide.add(result, wide.number(format.zeroPoint)), wide.number(1),
                 plainInt16);
}

/// The stored probability of one of two classes, by how far it is ahead of the other: from -255 to 255.
Blob probabilitiesByLead(const OperatorContext& context)
{
    Model small;
    Operator op = context.op;
    const auto addLike = [&](const Tensor& tensor) {
        return small.tensors.add({.shape = {256, 2}, .type = tensor.type, .quantisation = tensor.quantisation});
    };
    op.inputs = {addLike(context.input())};
    op.outputs = {addLike(context.output())};
    const auto lowest = static_cast<int>(rangeOf(context.input().type).lowest);
    Blob pairs(512, static_cast<std::uint8_t>(lowest));
    for (std::size_t lead = 0; lead < 256; ++lead) {
        pairs[2 * lead] += lead;
    }
    const std::vector<BlobView> inputs{pairs};
    const Blob results = reference::runOperator(small, op, inputs).value().front();
    Blob byLead(511);
    for (std::size_t lead = 0; lead < 256; ++lead) {
        byLead[255 + lead] = results[2 * lead];
        byLead[255 - lead] = results[2 * lead + 1];
    }
    return byLead;
}

/// Looks up each class's lead, once that is clamped to the 256 values from `least`.
Array lookUpLeads(Builder& builder, const Array& input, const Blob& byLead, int least)
{
    const auto lowest = static_cast<int>(limitsOf(input.format.type).lowest);
    Compute kernel = KernelSpec(KernelKind::Convolution, {}, Rounding::Natural)
                         .kernel(input.format, {input.format.type, lowest - least});
    kernel.records.resize(2);
    ByteMap map;
    for (int index = 0; index < 256; ++index) {
        map[static_cast<std::uint8_t>(lowest + index)] = byLead[255 + least + index];
    }
    setOutputMap(kernel, map);
    Array result = builder.allocateLike(input, input.shape);
    multiplyRows(builder, std::move(kernel), {2, 1, 1, 2, std::vector<std::int16_t>{1, -1, -1, 1}}, input, result);
    return result;
}

Array softmaxOfPairs(Builder& builder, const OperatorContext& context, const Array& input)
{
    const Blob byLead = probabilitiesByLead(context);
    const auto isLevel = [&](int first, int last) {
        return std::count(&byLead[255 + first], &byLead[255 + last] + 1, byLead[255 + first]) == last - first + 1;
    };
    if (isLevel(-255, -128) && isLevel(127, 255)) {
        return lookUpLeads(builder, input, byLead, -128);
    }
    // One of the two halves always gives the probability of a tie.
    const bool isSigned = input.format.type == program::ElementType::Int8;
    const ElementFormat format{input.format.type, isSigned ? static_cast<std::int8_t>(byLead[255]) : byLead[255]};
    const Array behind = lookUpLeads(builder, input, byLead, -255).as(format);
    return apply(builder, KernelSpec(KernelKind::Add), behind, lookUpLeads(builder, input, byLead, 0).as(format),
                 format);
}

bool hasTwoByteClasses(const OperatorContext& context)
{
    return withRank(context.input().shape, 1).back() == 2 && bitsOf(context.output().type) == 8;
}

Array softmaxOfInt16(Builder& builder, const OperatorContext& context, const Array& input)
{
    WideArithmetic wide(builder);
    const Array difference = apply(builder, KernelSpec(KernelKind::Sub), input, maximumOfClasses(builder, input));
    const Array scaled = builder.allocate(input.shape, plainInt32);
    scaleInto(builder, difference,
              scaleOf(reference::softmaxInt16Multiplier(context.input().scale(), context.op.options.beta)),
              Rounding::Double, scaled);
    const KernelSpec exponential =
        KernelSpec(KernelKind::Add).withTable(interpolatingTable(reference::softmaxExponentialKnots()));
    const Array exponentials = apply(builder, exponential, scaled, wide.number(32767), plainInt16);
    const Array sum = wide.sumOfClasses(exponentials);
    const Array zeros = wide.leadingZeros(sum);
    const Array shift = wide.sub(wide.number(31), zeros);
    const Array normalised = wide.shiftLeft(sum, wide.sub(zeros, wide.number(1)));
    const Array fraction = wide.shiftRight(wide.sub(normalised, wide.number(1 << 30)), wide.number(14));
    const KernelSpec invert =
        KernelSpec(KernelKind::Sub).withTable(interpolatingTable(reference::softmaxReciprocalKnots()));
    const Array reciprocal = apply(builder, invert, fraction, wide.number(32768), plainInt16);
    return wide.shiftRight(wide.mul(exponentials, reciprocal, 0), shift, plainInt16);
}

/// The tensor's own width if it has one. The steps with one value for each softmax take the columns as their depth,
/// which the hardware works through several at a time.
int columnsFor(const Shape& shape)
{
    const int rank = static_cast<int>(shape.size());
    const int count = productOf(shape, 0, rank - 1);
    const int width = rank > 1 ? shape[rank - 2] : 1;
    return width >= 4 && width <= 256 ? width : largestDivisor(count, 32);
}

/// The order in which to take the dimensions. After the NPU's own matrix products, rows are taken as they lie.
std::vector<int> orderOfRows(const Builder& builder, const Array& array)
{
    std::vector<int> order = memoryOrderOf(array);
    if (!builder.capabilities().has(KernelKind::MatrixProduct) || order.back() + 1 != array.rank()) {
        std::ranges::sort(order);
    }
    return order;
}

template <Array (*Softmax)(Builder&, const OperatorContext&, const Array&)>
void lowerSoftmax(TensorBuilder& builder, const OperatorContext& context)
{
    const Array source = builder.arrayOf(context.op.input(0)).reshaped(withRank(context.input().shape, 1));
    const std::vector<int> order = orderOfRows(builder, source);
    const Array ordered = std::ranges::is_sorted(order) ? source : transposed(source, order);
    const Shape& shape = ordered.shape;
    const int columns = columnsFor(shape);
    const int rows = static_cast<int>(elementsOf(shape) / shape.back() / columns);
    const Array given = ordered.reshaped({rows * columns, shape.back()});
    const Array input = builder.addressable(given).reshaped({rows, columns, shape.back()});
    const Array output = Softmax(builder, context, input);
    std::vector<int> back(order.size());
    for (int position = 0; position < std::ssize(order); ++position) {
        back[order[position]] = position;
    }
    builder.define(context.op.outputs[0], std::ranges::is_sorted(order)
                                              ? output
                                              : transposed(builder.separable(output.reshaped(shape)), back));
    if (const TileRecipe* before = builder.tileRecipeOf(given); before && before->columns == shape.back()) {
        auto compute = [before, context](Builder& into, int matrix, Slice some) {
            const Array tile = before->compute(into, matrix, some).as(formatOf(context.input()));
            return Softmax(into, context, tile.reshaped({some.count, 1, before->columns})).reshaped(tile.shape);
        };
        builder.noteTileRecipe(output, {before->rows, before->columns, std::move(compute)});
    }
}

Finding oddSoftmaxOutput(const OperatorContext& context)
{
    const Tensor& output = context.output();
    const bool isWide = context.input().type == DataType::Int16;
    const float unit = isWide ? 0x1p-15F : output.type == DataType::Int16 ? 0x1p-16F : 0x1p-8F;
    return findingIf((output.type != context.input().type && output.type != DataType::Int16) ||
                         std::abs(output.scale() / unit - 1) > 1e-3F ||
                         output.zeroPoint() != (isWide ? 0 : rangeOf(output.type).lowest),
                     "It is {}, with the scale {:g} and the zero point {}.", nameOf(output.type), output.scale(),
                     output.zeroPoint());
}

Finding oddSoftmaxInput(const OperatorContext& context)
{
    const Tensor& input = context.input();
    const double sharpness = double{input.scale()} * context.op.options.beta;
    const bool isWide = input.type == DataType::Int16;
    return findingIf(input.quantisation.scales.size() != 1 || !(sharpness > 0x1p-26) ||
                         (isWide && (input.zeroPoint() != 0 || sharpness >= 2)),
                     "It has {} scales and the zero point {}, and the product is {:g}.",
                     input.quantisation.scales.size(), input.zeroPoint(), sharpness);
}

Finding tooManyClasses(const OperatorContext& context)
{
    const int classes = withRank(context.input().shape, 1).back();
    // The sum of 8-bit data's exponentials has 12 whole bits. Where it overflows, only a wider output shows it.
    const bool widens = context.input().type != context.output().type;
    return findingIf(classes > (widens ? 4095 : context.capabilities().maxSize), "It has {}.", classes);
}

bool hasInt16Input(const OperatorContext& context)
{
    return context.input().type == DataType::Int16;
}

/// Both forms shift and sum in 32 bits, and look results up in tables with entries of this size.
Needs needsWideSteps(int tableBytes)
{
    using enum KernelKind;
    return [=, kernels = needsKernels({ReduceSum, Clz, ShiftRight, ShiftLeft})](const Capabilities& capabilities) {
        return kernels(capabilities) && (tableBytes == 4 || capabilities.hasTableAfter(Add, tableBytes)) &&
               capabilities.hasTableAfter(Sub, tableBytes);
    };
}

} // namespace

std::vector<OperatorRule> softmaxRules()
{
    return {
        {.codes = {OpCode::Softmax},
         .conditions =
             {inputType(quantisedTypes()),
              {"The input must have one scale, whose product with beta is positive. For int16 that product must be "
               "below 2, and the zero point 0.",
               "Quantise it with TensorFlow's converter.", oddSoftmaxInput},
              {"The output must have TFLite's fixed quantisation for probabilities.",
               "Quantise it with TensorFlow's converter.", oddSoftmaxOutput},
              {Sentence("The last axis must have at most {} values, or 4,095 from 8 bits to int16.",
                        &Capabilities::maxSize),
               "Split the classes.", tooManyClasses}},
         .forms = {{.description = "For two classes of 8 bits, a table of their difference, in one kernel or three.",
                    .lower = lowerSoftmax<softmaxOfPairs>,
                    .needs = [](const Capabilities& all) { return all.hasTableAfter(KernelKind::Convolution, 1); },
                    .appliesTo = hasTwoByteClasses},
                   {.description = "For 8-bit data, the reference's fixed-point steps in 26 kernels.",
                    .lower = lowerSoftmax<softmaxOfBytes>,
                    .needs = needsWideSteps(4),
                    .appliesTo = std::not_fn(hasInt16Input)},
                   {.description = "For int16, its steps in 14 kernels.",
                    .lower = lowerSoftmax<softmaxOfInt16>,
                    .needs = needsWideSteps(2),
                    .appliesTo = hasInt16Input}}}};
}

} // namespace weir::lower::tflite
