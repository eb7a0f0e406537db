#include "reference/fixed_point.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace weir::reference {
namespace {

constexpr float unbounded = std::numeric_limits<float>::infinity();

} // namespace

Multiplier quantiseMultiplier(double factor)
{
    // A quotient of floats may have overflowed.
    constexpr double largest = std::numeric_limits<float>::max();
    int exponent = 0;
    std::int64_t mantissa =
        roundToInteger(std::ldexp(std::frexp(std::clamp(factor, -largest, largest), &exponent), 31));
    if (mantissa == std::int64_t{1} << 31) {
        mantissa /= 2;
        ++exponent;
    }
    return mantissa == 0 || exponent < -31 ? Multiplier() : Multiplier{mantissa, 31 - exponent};
}

Multiplier quantiseMultiplier16(double factor)
{
    const Multiplier full = quantiseMultiplier(factor);
    if (full.mantissa == 0) {
        return {};
    }
    return {std::min<std::int64_t>((full.mantissa + (1 << 15)) >> 16, 32767), full.shift - 16};
}

std::int64_t roundToInteger(double value)
{
    constexpr double most = 0x1p61;
    return std::isnan(value) ? 0 : std::llround(std::clamp(value, -most, most));
}

RealRange realRangeOf(FusedActivation activation)
{
    switch (activation) {
    case FusedActivation::Relu: return {0, unbounded};
    case FusedActivation::ReluN1To1: return {-1, 1};
    case FusedActivation::Relu6: return {0, 6};
    default: return {-unbounded, unbounded};
    }
}

RealRange realRangeOf(OpCode relu)
{
    switch (relu) {
    case OpCode::Relu: return realRangeOf(FusedActivation::Relu);
    case OpCode::ReluN1To1: return realRangeOf(FusedActivation::ReluN1To1);
    case OpCode::Relu6: return realRangeOf(FusedActivation::Relu6);
    case OpCode::Relu0To1: return {0, 1};
    default: return realRangeOf(FusedActivation::None);
    }
}

ValueRange activationRange(RealRange range, const Tensor& output)
{
    // The 32-bit kernels ignore a scale.
    const bool isScaled = output.scale() > 0 && bitsOf(output.type) <= 16;
    const ValueRange whole = rangeOf(output.type);
    const auto stored = [&](float real, std::int64_t end) {
        if (std::isinf(real)) {
            return end;
        }
        return whole.clamp(isScaled ? output.zeroPoint() + roundToInteger(real / output.scale())
                                    : roundToInteger(real));
    };
    return {stored(range.lowest, whole.lowest), stored(range.highest, whole.highest)};
}

ValueRange activationRange(FusedActivation activation, const Tensor& output)
{
    return activationRange(realRangeOf(activation), output);
}

Multiplier meanMultiplier(Multiplier sumMultiplier, std::int64_t count)
{
    const int wholeBits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) - 1;
    const int extra = std::min({wholeBits, 32, 62 - sumMultiplier.shift});
    return {(sumMultiplier.mantissa << extra) / count, sumMultiplier.shift + extra};
}

Multiplier reciprocalOf(std::int64_t value)
{
    // The first guess is 48/17 - 32/17 * half, with two integer bits.
    const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value)));
    const std::int64_t half = bits <= 31 ? value << (31 - bits) : value >> (bits - 31);
    std::int64_t guess = 1515870810 + highProduct(half, -1010580540);
    for (int step = 0; step < 3; ++step) {
        guess += 4 * highProduct(guess, (1 << 29) - highProduct(guess, half));
    }
    return {rangeOf(DataType::Int32).clamp(2 * guess), 30 + bits};
}

} // namespace weir::reference
