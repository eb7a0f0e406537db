#include "lower/conditions.h"
#include "lower/formula.h"
#include "lower/operators/families.h"

#include <algorithm>
#include <bit>

// A product with the divisor's reciprocal comes within 1 of the quotient. The remainder that this leaves is small, so
// the same product divides it exactly, and corrects the first.
namespace weir::lower {
namespace {

using program::KernelKind;

constexpr std::int64_t largestDivisorTaken = std::int64_t{1} << 28;

void lowerFloorDivision(Builder& builder, const Site& site)
{
    const std::int64_t divisor = integersOf(site.input(1)).front();
    const int shift = 30 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor - 1)));
    const std::int64_t reciprocal = ((std::int64_t{1} << shift) + divisor / 2) / divisor;
    const auto times = [&](const Array& array, std::int64_t factor, int bits = 0) {
        return apply(builder, Formula(KernelKind::Mul, {1, bits}, program::Rounding::Natural), array,
                     scalar(builder, factor));
    };
    const auto minus = [&](const Array& a, const Array& b) { return apply(builder, Formula(KernelKind::Sub), a, b); };

    const Array dividend = builder.arrayOf(site.op.input(0));
    const Array estimate = times(dividend, reciprocal, shift);
    // In two halves, since the whole product may not fit 32 bits.
    const Array half = times(estimate, 1, 1);
    const Array lessHalf = minus(dividend, times(half, divisor));
    const Array rest = minus(lessHalf, times(minus(estimate, half), divisor));
    // floor(r / d) is (2r + 1 - d) / 2d, rounded, which is never a tie.
    const Array correction = times(minus(times(rest, 2), scalar(builder, divisor - 1)), reciprocal, shift + 1);
    builder.define(site.op.outputs[0], site.op.code == OpCode::FloorDiv
                                           ? apply(builder, Formula(KernelKind::Add), estimate, correction)
                                           : minus(rest, times(correction, divisor)));
}

Finding unsuitableDivisor(const Site& site)
{
    const std::vector<std::int64_t> divisors = integersOf(site.input(1));
    const auto [least, most] = std::ranges::minmax(divisors);
    if (least != most || site.input(0).elements() != site.output().elements()) {
        return fmt::format("It has {} values.", divisors.size());
    }
    return findingIf(least < 1 || least > largestDivisorTaken, "It is {}.", least);
}

} // namespace

std::vector<Rule> divisionRules()
{
    return {
        {{OpCode::FloorDiv, OpCode::FloorMod},
         "About a dozen kernels, in 32 bits. TFLite Micro has no integer form of either.",
         {sharedType({DataType::Int32}, {0, 1}),
          constantInputs("The divisor", {1}),
          {"The divisor must be one number, from 1 to 2^28.", "Do this step in the application.", unsuitableDivisor}},
         lowerFloorDivision,
         true}};
}

} // namespace weir::lower
