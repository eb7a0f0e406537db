#pragma once

#include "model/model.h"

/// TensorFlow Lite's integer arithmetic. Names in brackets are those of docs/hardware/lowering.md.
namespace weir::reference {

/// A real factor, close to mantissa / 2^shift.
struct Multiplier {
    std::int64_t mantissa = 0;
    int shift = 0; ///< 0 or less only for a factor of 2^30 or more.

    friend bool operator==(const Multiplier&, const Multiplier&) = default;
};

/// [Q] The mantissa has 31 bits and the factor's sign. A factor below 2^-32 gives (0, 0).
/// Whether `factor` was worked out in float or in double matters, and depends on the operator.
[[nodiscard]] Multiplier quantiseMultiplier(double factor);

/// [Q16] The same with a 15-bit mantissa, for 64-bit accumulators.
[[nodiscard]] Multiplier quantiseMultiplier16(double factor);

/// [rdiv] value / 2^bits, with ties away from zero.
[[nodiscard]] constexpr std::int64_t divideByPowerOfTwo(std::int64_t value, int bits)
{
    if (bits <= 0 || bits > 62) {
        return bits <= 0 ? value : 0;
    }
    return (value + (std::int64_t{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits;
}

/// [NAT] Rounds once, with ties upwards. A result beyond 2^61 saturates.
[[nodiscard]] constexpr std::int64_t scaleNatural(std::int64_t value, Multiplier multiplier)
{
    __extension__ using Wide = __int128;
    constexpr Wide most = Wide{1} << 61;
    const auto saturate = [](Wide wide) { return wide < -most ? -most : (wide > most ? most : wide); };
    const Wide product = Wide{value} * multiplier.mantissa;
    const int shift = multiplier.shift;
    return static_cast<std::int64_t>(saturate(shift > 0 ? (product + (Wide{1} << (shift - 1))) >> shift
                                                        : saturate(product) << (shift < -61 ? 61 : -shift)));
}

/// [H] The high half of a doubled product.
[[nodiscard]] constexpr std::int64_t highProduct(std::int64_t left, std::int64_t right)
{
    return scaleNatural(left, {right, 31});
}

/// [DBL] The usual requantisation, which rounds at bit 31 and again at the end.
[[nodiscard]] constexpr std::int64_t scaleDouble(std::int64_t value, Multiplier multiplier)
{
    return multiplier.shift <= 31 ? scaleNatural(value, multiplier)
                                  : divideByPowerOfTwo(highProduct(value, multiplier.mantissa), multiplier.shift - 31);
}

/// The reference applies a factor above 1 by first shifting left in 32 bits. This many of a value's bits survive that.
[[nodiscard]] constexpr int bitsKeptBy(Multiplier multiplier)
{
    return multiplier.shift < 1 ? 2 : (multiplier.shift > 31 ? 32 : multiplier.shift + 1);
}

/// Rounds with ties away from zero. Infinities saturate, far outside 32 bits, and NaN gives 0.
[[nodiscard]] std::int64_t roundToInteger(double value);

/// The real values that an activation lets through. TANH and SIGN_BIT let all through, as in the reference kernels.
struct RealRange {
    float lowest;
    float highest;
};
[[nodiscard]] RealRange realRangeOf(FusedActivation activation);

/// For RELU, RELU6, RELU_0_TO_1 and RELU_N1_TO_1.
[[nodiscard]] RealRange realRangeOf(OpCode relu);

/// The stored values of an integer tensor that lie in a real range. Without quantisation, the scale is 1.
[[nodiscard]] ValueRange activationRange(RealRange range, const Tensor& output);
[[nodiscard]] ValueRange activationRange(FusedActivation activation, const Tensor& output);

/// MEAN's factor: that of SUM, divided by the number of values.
[[nodiscard]] Multiplier meanMultiplier(Multiplier sumMultiplier, std::int64_t count);

/// 1 / value, for a positive one, by three Newton steps. The mantissa has 31 bits.
[[nodiscard]] Multiplier reciprocalOf(std::int64_t value);

} // namespace weir::reference
