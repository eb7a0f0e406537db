#include "lower/kernels/elementwise.h"
#include "lower/kernels/tables.h"
#include "lower/kernels/window.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "reference/curves.h"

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
    explicit WideArithmetic(TensorBuilder& builder) : m_builder(builder) {}

    Array number(std::int64_t value) { return scalar(m_builder, value); }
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
    TensorBuilder& m_builder;
};

Array maximumOfClasses(TensorBuilder& builder, const Array& input)
{
    const int count = input.shape[0] * input.shape[1];
    Array maximum = builder.allocateLike(input, {input.shape[0], input.shape[1], 1});
    Compute kernel = KernelSpec(KernelKind::MaxPool).kernel(input.format, input.format);
    kernel.window.x.taps = input.shape[2];
    slideWindow(builder, kernel, input.reshaped({1, count, input.shape[2], 1}), maximum.reshaped({1, count, 1, 1}));
    return maximum;
}

Array exponentialsOf(TensorBuilder& builder, const OperatorContext& context, const Array& input)
{
    const auto table = reference::softmaxExponentials(context.input().scale(), context.op.options.beta);
    KernelSpec spec =
        KernelSpec(KernelKind::Sub)
            .clampedTo({-128, 127})
            .withTable(share(bytesOf(std::vector<std::int64_t>(table.begin(), table.end()), DataType::Int32)));
    spec.arithmetic.activation.clipsAsInt8 = true;
    return apply(builder, spec, input, maximumOfClasses(builder, input), {program::ElementType::Int32, 127}).raw();
}

Array softmaxOfBytes(TensorBuilder& builder, const OperatorContext& context, const Array& input)
{
    WideArithmetic wide(builder);
    const ElementFormat format = formatOf(context.output());
    const bool isWide = format.type == program::ElementType::Int16;
    const Array exponentials = exponentialsOf(builder, context, input);
    const Array sum = wide.sumOfClasses(wide.shiftRight(exponentials, wide.number(12)));
    const Array zeros = wide.leadingZeros(sum);
    const Array shift = wide.sub(wide.number(isWide ? 27 : 35), zeros);
    const Array divisor = wide.shiftLeft(sum, wide.sub(zeros, wide.number(1)));
    Array reciprocal = wide.add(wide.mul(divisor, wide.number(-1010580540), 31), wide.number(1515870810));
    for (int iteration = 0; iteration < 3; ++iteration) {
        const Array error = wide.sub(wide.number(1 << 29), wide.mul(reciprocal, divisor, 31));
        reciprocal = wide.add(reciprocal, wide.mul(wide.mul(reciprocal, error, 31), wide.number(4), 0));
    }
    const Array quotient = wide.mul(exponentials, reciprocal, 30);
    if (!isWide) {
        return wide.shiftRight(quotient, shift, format);
    }
    const Array shifted = wide.add(wide.shiftRight(quotient, shift), wide.number(format.zeroPoint));
    return apply(builder, KernelSpec(KernelKind::Mul), shifted, wide.number(1), plainInt16);
}

Array softmaxOfInt16(TensorBuilder& builder, const OperatorContext& context, const Array& input)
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

template <Array (*Softmax)(TensorBuilder&, const OperatorContext&, const Array&)>
void lowerSoftmax(TensorBuilder& builder, const OperatorContext& context)
{
    const Shape shape = withRank(context.input().shape, 1);
    const int columns = columnsFor(shape);
    const int rows = static_cast<int>(elementsOf(shape) / shape.back() / columns);
    const Array given = builder.arrayOf(context.op.input(0)).reshaped({rows * columns, shape.back()});
    const Array input = builder.addressable(given).reshaped({rows, columns, shape.back()});
    builder.define(context.op.outputs[0], Softmax(builder, context, input));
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
        return kernels(capabilities) && capabilities.hasTableAfter(Add, tableBytes) &&
               capabilities.hasTableAfter(Sub, tableBytes);
    };
}

} // namespace

std::vector<OperatorRule> softmaxRules()
{
    return {{.codes = {OpCode::Softmax},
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
             .forms = {{.description = "For 8-bit data, the reference's fixed-point steps in 27 kernels.",
                        .lower = lowerSoftmax<softmaxOfBytes>,
                        .needs = needsWideSteps(4),
                        .appliesTo = std::not_fn(hasInt16Input)},
                       {.description = "For int16, its steps in 14 kernels.",
                        .lower = lowerSoftmax<softmaxOfInt16>,
                        .needs = needsWideSteps(2),
                        .appliesTo = hasInt16Input}}}};
}

} // namespace weir::lower::tflite
