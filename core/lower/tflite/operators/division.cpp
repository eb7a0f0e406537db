#include "lower/kernels/elementwise.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

#include <algorithm>
#include <bit>

// A product with the divisor's reciprocal comes within 1 of the quotient. The remainder that this leaves is small, so
// the same product divides it exactly, and corrects the first.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;

constexpr std::int64_t largestDivisorTaken = std::int64_t{1} << 28;

void lowerFloorDivision(TensorBuilder& builder, const OperatorContext& context)
{
    const std::int64_t divisor = integersOf(context.input(1)).front();
    const int shift = 30 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor - 1)));
    const std::int64_t reciprocal = ((std::int64_t{1} << shift) + divisor / 2) / divisor;
    const auto times = [&](const Array& array, std::int64_t factor, int bits = 0) {
        return apply(builder, KernelSpec(KernelKind::Mul, {1, bits}, program::Rounding::Natural), array,
                     scalar(builder, factor));
    };
    const auto minus = [&](const Array& a, const Array& b) {
        return apply(builder, KernelSpec(KernelKind::Sub), a, b);
    };

    const Array dividend = builder.arrayOf(context.op.input(0));
    const Array estimate = times(dividend, reciprocal, shift);
    // In two halves, since the whole product may not fit 32 bits.
    const Array half = times(estimate, 1, 1);
    const Array lessHalf = minus(dividend, times(half, divisor));
    const Array rest = minus(lessHalf, times(minus(estimate, half), divisor));
    // floor(r / d) is (2r + 1 - d) / 2d, rounded, which is never a tie.
    const Array correction = times(minus(times(rest, 2), scalar(builder, divisor - 1)), reciprocal, shift + 1);
    builder.define(context.op.outputs[0], context.op.code == OpCode::FloorDiv
                                              ? apply(builder, KernelSpec(KernelKind::Add), estimate, correction)
                                              : minus(rest, times(correction, divisor)));
}

void lowerDivision(TensorBuilder& builder, const OperatorContext& context)
{
    const Array dividend = builder.arrayOf(context.op.input(0));
    const Array divisor = builder.arrayOf(context.op.input(1));
    applyInto(builder, KernelSpec(KernelKind::Div), dividend, divisor,
              builder.produce(context.op.outputs[0], resultOrder(builder, dividend, divisor)));
}

Finding zeroDivisor(const OperatorContext& context)
{
    return findingIf(context.input(1).isConstant() && std::ranges::count(integersOf(context.input(1)), 0) > 0,
                     "One is.");
}

Finding unsuitableDivisor(const OperatorContext& context)
{
    const std::vector<std::int64_t> divisors = integersOf(context.input(1));
    const auto [least, most] = std::ranges::minmax(divisors);
    if (least != most || context.input(0).elements() != context.output().elements()) {
        return fmt::format("It has {} values.", divisors.size());
    }
    return findingIf(least < 1 || least > largestDivisorTaken, "It is {}.", least);
}

} // namespace

std::vector<OperatorRule> divisionRules()
{
    return {{.codes = {OpCode::Div},
             .forms = {{"One elementwise kernel. A computed divisor of 0 gives any result, where the reference reports "
                        "an error.",
                        {sharedType({DataType::Int32}, {0, 1}),
                         clampingActivation(),
                         {"No constant divisor may be 0.", "Mend the model.", zeroDivisor}},
                        lowerDivision,
                        needsKernels({KernelKind::Div})}},
             .isPointwise = true},
            {.codes = {OpCode::FloorDiv, OpCode::FloorMod},
             .forms = {{"About a dozen kernels, in 32 bits. TFLite Micro has no integer form of either.",
                        {sharedType({DataType::Int32}, {0, 1}),
                         constantInputs("The divisor", {1}),
                         {"The divisor must be one number, from 1 to 2^28.", "Do this step in the application.",
                          unsuitableDivisor}},
                        lowerFloorDivision}},
             .isPointwise = true}};
}

} // namespace weir::lower::tflite
