#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/operators/families.h"
#include "lower/scales.h"
#include "lower/tables.h"
#include "lower/window.h"

#include <cmath>

// The steps are those of docs/hardware/lowering.md, section 7. Arrays are [rows, columns, classes], or [rows,
// columns, 1] with one value for each softmax, and every kernel but the first sees the same rows.
namespace weir::lower {
namespace {

using program::KernelKind;
using program::Rounding;

/// 32-bit arithmetic on whole arrays.
class WideArithmetic {
public:
    explicit WideArithmetic(Builder& builder) : m_builder(builder) {}

    Array number(std::int64_t value) { return scalar(m_builder, value); }
    Array add(const Array& a, const Array& b) { return apply(m_builder, Formula(KernelKind::Add), a, b); }
    Array sub(const Array& a, const Array& b) { return apply(m_builder, Formula(KernelKind::Sub), a, b); }
    Array shiftLeft(const Array& a, const Array& b) { return apply(m_builder, Formula(KernelKind::ShiftLeft), a, b); }
    Array leadingZeros(const Array& a) { return apply(m_builder, Formula(KernelKind::Clz), a, plainInt32); }

    Array mul(const Array& a, const Array& b, int shift)
    {
        return apply(m_builder, Formula(KernelKind::Mul, {1, shift}), a, b);
    }

    Array shiftRight(const Array& a, const Array& b, Format format = plainInt32)
    {
        return apply(m_builder, Formula(KernelKind::ShiftRight, {}, Rounding::Natural), a, b, format);
    }

    Array sumOfClasses(const Array& a)
    {
        Array sum = m_builder.allocate({a.shape[0], a.shape[1], 1}, plainInt32);
        applyPerPixel(m_builder, Formula(KernelKind::ReduceSum).kernel(a.format, plainInt32), a, sum);
        return sum;
    }

private:
    Builder& m_builder;
};

Array maximumOfClasses(Builder& builder, const Array& input)
{
    const int count = input.shape[0] * input.shape[1];
    Array maximum = builder.allocateLike(input, {input.shape[0], input.shape[1], 1});
    Compute kernel = Formula(KernelKind::MaxPool).kernel(input.format, input.format);
    kernel.window.x.taps = input.shape[2];
    slide(builder, kernel, input.reshaped({1, count, input.shape[2], 1}), maximum.reshaped({1, count, 1, 1}));
    return maximum;
}

Array exponentialsOf(Builder& builder, const Site& site, const Array& input)
{
    const auto table = reference::softmaxExponentials(site.input().scale(), site.op.options.beta);
    Formula formula =
        Formula(KernelKind::Sub)
            .clampedTo({-128, 127})
            .through(share(bytesOf(std::vector<std::int64_t>(table.begin(), table.end()), DataType::Int32)));
    formula.arithmetic.activation.clipsAsInt8 = true;
    return apply(builder, formula, input, maximumOfClasses(builder, input), {program::ElementType::Int32, 127}).raw();
}

Array softmaxOfBytes(Builder& builder, const Site& site, const Array& input)
{
    WideArithmetic wide(builder);
    const Format format = formatOf(site.output());
    const bool isWide = format.type == program::ElementType::Int16;
    const Array exponentials = exponentialsOf(builder, site, input);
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
    return apply(builder, Formula(KernelKind::Mul), shifted, wide.number(1), plainInt16);
}

Array softmaxOfInt16(Builder& builder, const Site& site, const Array& input)
{
    WideArithmetic wide(builder);
    const Array difference = apply(builder, Formula(KernelKind::Sub), input, maximumOfClasses(builder, input));
    const Array scaled = builder.allocate(input.shape, plainInt32);
    scaleInto(builder, difference,
              scaleOf(reference::softmaxInt16Multiplier(site.input().scale(), site.op.options.beta)), Rounding::Double,
              scaled);
    const Formula exponential =
        Formula(KernelKind::Add).through(interpolatingTable(reference::softmaxExponentialKnots()));
    const Array exponentials = apply(builder, exponential, scaled, wide.number(32767), plainInt16);
    const Array sum = wide.sumOfClasses(exponentials);
    const Array zeros = wide.leadingZeros(sum);
    const Array shift = wide.sub(wide.number(31), zeros);
    const Array normalised = wide.shiftLeft(sum, wide.sub(zeros, wide.number(1)));
    const Array fraction = wide.shiftRight(wide.sub(normalised, wide.number(1 << 30)), wide.number(14));
    const Formula invert = Formula(KernelKind::Sub).through(interpolatingTable(reference::softmaxReciprocalKnots()));
    const Array reciprocal = apply(builder, invert, fraction, wide.number(32768), plainInt16);
    return wide.shiftRight(wide.mul(exponentials, reciprocal, 0), shift, plainInt16);
}

/// The tensor's own width if it has one. The steps with one value for each softmax take the columns as their depth,
/// which the hardware works through eight at a time.
int columnsFor(const Shape& shape)
{
    const int rank = static_cast<int>(shape.size());
    const int count = productOf(shape, 0, rank - 1);
    const int width = rank > 1 ? shape[rank - 2] : 1;
    return width >= 4 && width <= 256 ? width : largestDivisor(count, 32);
}

void lowerSoftmax(Builder& builder, const Site& site)
{
    const Shape shape = withRank(site.input().shape, 1);
    const int columns = columnsFor(shape);
    const int rows = static_cast<int>(elementsOf(shape) / shape.back() / columns);
    const Array given = builder.arrayOf(site.op.input(0)).reshaped({rows * columns, shape.back()});
    const Array input = builder.addressable(given).reshaped({rows, columns, shape.back()});
    builder.define(site.op.outputs[0], site.input().type == DataType::Int16 ? softmaxOfInt16(builder, site, input)
                                                                            : softmaxOfBytes(builder, site, input));
}

Finding oddSoftmaxOutput(const Site& site)
{
    const Tensor& output = site.output();
    const bool isWide = site.input().type == DataType::Int16;
    const float unit = isWide ? 0x1p-15F : output.type == DataType::Int16 ? 0x1p-16F : 0x1p-8F;
    return findingIf((output.type != site.input().type && output.type != DataType::Int16) ||
                         std::abs(output.scale() / unit - 1) > 1e-3F ||
                         output.zeroPoint() != (isWide ? 0 : rangeOf(output.type).lowest),
                     "It is {}, with the scale {:g} and the zero point {}.", nameOf(output.type), output.scale(),
                     output.zeroPoint());
}

Finding oddSoftmaxInput(const Site& site)
{
    const Tensor& input = site.input();
    const double sharpness = double{input.scale()} * site.op.options.beta;
    const bool isWide = input.type == DataType::Int16;
    return findingIf(input.quantisation.scales.size() != 1 || !(sharpness > 0x1p-26) ||
                         (isWide && (input.zeroPoint() != 0 || sharpness >= 2)),
                     "It has {} scales and the zero point {}, and the product is {:g}.",
                     input.quantisation.scales.size(), input.zeroPoint(), sharpness);
}

Finding tooManyClasses(const Site& site)
{
    const int classes = withRank(site.input().shape, 1).back();
    // The sum of 8-bit data's exponentials has 12 whole bits. Where it overflows, only a wider output shows it.
    const bool widens = site.input().type != site.output().type;
    return findingIf(classes > (widens ? 4095 : hardware::maxSize), "It has {}.", classes);
}

} // namespace

std::vector<Rule> softmaxRules()
{
    return {{{OpCode::Softmax},
             "The reference's fixed-point steps: 27 kernels for 8-bit data, and 14 for int16.",
             {inputType(quantisedTypes()),
              {"The input must have one scale, whose product with beta is positive. For int16 that product must be "
               "below 2, and the zero point 0.",
               "Quantise it with TensorFlow's converter.", oddSoftmaxInput},
              {"The output must have TFLite's fixed quantisation for probabilities.",
               "Quantise it with TensorFlow's converter.", oddSoftmaxOutput},
              {"The last axis must have at most 65,536 values, or 4,095 from 8 bits to int16.", "Split the classes.",
               tooManyClasses}},
             lowerSoftmax}};
}

} // namespace weir::lower
