#include "reference/curves.h"

#include "base/invariant.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace weir::reference {
namespace {

/// Each knot is moved by half of the error that its chord makes at the midpoint.
template <typename Real, typename Function>
Knots sampleKnots(const Function& function, Real inputScale, int inputZero, Real outputScale, int outputZero)
{
    constexpr int pieces = 512;
    const Real lowest = inputScale * static_cast<Real>(-32768 - inputZero);
    const Real highest = inputScale * static_cast<Real>(32767 - inputZero);
    const Real step = (highest - lowest) / pieces;
    const Real gain = 65536 / (outputScale * static_cast<Real>(32767 - outputZero) -
                               outputScale * static_cast<Real>(-32768 - outputZero));
    const auto store = [](Real knot) {
        return static_cast<std::int16_t>(rangeOf(DataType::Int16).clamp(roundToInteger(knot)));
    };
    Knots knots{};
    for (int i = 0; i < pieces; ++i) {
        const Real start = lowest + static_cast<Real>(i) * step;
        const Real here = std::round(function(start) * gain);
        const Real chord = std::round((function(lowest + static_cast<Real>(i + 1) * step) * gain + here) / 2);
        const Real middle = std::round(function(start + step / 2) * gain);
        const Real correction = std::round((chord - middle) / 2);
        knots[i] = store(std::isfinite(correction) ? here - correction : here);
    }
    knots[pieces] = store(function(highest) * gain);
    return knots;
}

/// e^x for x <= 0 with 26 fraction bits: a polynomial for the last quarter, and a factor for each higher bit.
std::int64_t exponentialOfNegative(std::int64_t value)
{
    if (value == 0) {
        return rangeOf(DataType::Int32).highest;
    }
    constexpr std::int64_t quarter = 1 << 24;
    constexpr std::int64_t expOfMinusEighth = 1895147668;
    constexpr std::int64_t third = 715827883;
    constexpr std::array<std::int64_t, 7> factors = {1672461947, 1302514674, 790015084, 290630308,
                                                     39332535,   720401,     242};
    const std::int64_t fraction = (value & (quarter - 1)) - quarter;
    const std::int64_t x = 32 * fraction + (1 << 28);
    const std::int64_t x2 = highProduct(x, x);
    const std::int64_t tail = highProduct(divideByPowerOfTwo(highProduct(x2, x2), 2) + highProduct(x2, x), third);
    std::int64_t result = expOfMinusEighth + highProduct(expOfMinusEighth, x + divideByPowerOfTwo(tail + x2, 1));
    for (std::size_t bit = 0; bit < factors.size(); ++bit) {
        if (((fraction - value) & (quarter << bit)) != 0) {
            result = highProduct(result, factors[bit]);
        }
    }
    return result;
}

SigmoidKnots makeSigmoidKnots()
{
    const auto curve = [](double position) { return 65536 / (1 + std::exp(-position / 24)); };
    SigmoidKnots knots{};
    for (int i = 0; i + 1 < std::ssize(knots); ++i) {
        knots[i] = roundToInteger(curve(i) + (curve(i + 0.5) - (curve(i) + curve(i + 1)) / 2) / 2);
    }
    knots.back() = 65535;
    return knots;
}

/// The sigmoid of a magnitude with `bits` bits between knots, in units of 2^-(16 + bits); nothing past the last knot.
std::optional<std::int64_t> sigmoidLevel(std::int64_t magnitude, int bits)
{
    const SigmoidKnots& knots = sigmoidKnots();
    const std::int64_t index = magnitude >> bits;
    if (index + 1 >= std::ssize(knots)) {
        return std::nullopt;
    }
    return (knots[index] << bits) + (magnitude & ((1 << bits) - 1)) * (knots[index + 1] - knots[index]);
}

} // namespace

const SigmoidKnots& sigmoidKnots()
{
    static const SigmoidKnots knots = makeSigmoidKnots();
    return knots;
}

int interpolate(const Knots& knots, int input)
{
    const int index = 256 + (input >> 7);
    const auto slope = static_cast<std::int16_t>(knots[index + 1] - knots[index]);
    return static_cast<std::int16_t>(knots[index] + scaleNatural(slope, {input & 127, 7}));
}

Knots knotsOf(const std::function<float(float)>& function, const Tensor& input, const Tensor& output)
{
    return sampleKnots<float>(function, input.scale(), input.zeroPoint(), output.scale(), output.zeroPoint());
}

Knots knotsOf(OpCode code, const Tensor& input, const Tensor& output)
{
    const auto real = [&](int stored) { return static_cast<float>(stored - output.zeroPoint()) * output.scale(); };
    switch (code) {
    case OpCode::Exp: return knotsOf([](float x) { return std::exp(x); }, input, output);
    case OpCode::Log: return knotsOf([&](float x) { return x > 0 ? std::log(x) : real(-32768); }, input, output);
    case OpCode::Rsqrt: return knotsOf([&](float x) { return x > 0 ? 1 / std::sqrt(x) : real(32767); }, input, output);
    default: breakInvariant("knots were asked of an operator that has none");
    }
}

const Knots& softmaxExponentialKnots()
{
    static const Knots knots = sampleKnots([](double x) { return std::exp(x); }, 10.0 / 65535, 32767, 2.0 / 65535, 0);
    return knots;
}

const Knots& softmaxReciprocalKnots()
{
    static const Knots knots = sampleKnots([](double x) { return 1 / (1 + x); }, 1.0 / 65535, -32768, 2.0 / 65535, 0);
    return knots;
}

Multiplier softmaxInt16Multiplier(float inputScale, float beta)
{
    return quantiseMultiplier(static_cast<double>(inputScale * beta) / (10.0 / 65535));
}

std::array<std::int32_t, 256> softmaxExponentials(float inputScale, float beta)
{
    constexpr std::int64_t one = 1 << 26;
    const Multiplier multiplier = quantiseMultiplier(std::clamp(double{beta} * inputScale * one, 0.0, 0x1p31 - 1));
    const double radius = multiplier.mantissa == 0 ? 255 : std::floor(std::ldexp(31.0 * one, multiplier.shift - 31));
    std::array<std::int32_t, 256> table{};
    for (int below = 0; below <= std::min(radius, 255.0); ++below) {
        table[255 - below] = static_cast<std::int32_t>(exponentialOfNegative(scaleDouble(-below, multiplier)));
    }
    return table;
}

Multiplier curveInputMultiplier(float inputScale)
{
    double factor = 12288.0 * inputScale;
    int shift = 0;
    for (; factor <= 16383.5 && shift < 31; ++shift) {
        factor *= 2;
    }
    return {roundToInteger(std::floor(factor)), shift};
}

int tanhCurve(std::int64_t input)
{
    const auto level = sigmoidLevel(std::abs(input), 8);
    const int magnitude = level ? static_cast<int>((*level + 128) >> 8) - 32768 : 32767;
    return input < 0 ? -magnitude : magnitude;
}

int sigmoidCurve(std::int64_t input)
{
    const auto level = sigmoidLevel(std::abs(input), 9);
    const int upper = level ? static_cast<int>((*level + 512) >> 10) : 32767;
    return input < 0 ? 32768 - upper : upper;
}

std::int64_t inverseSquareRoot(int value)
{
    if (value == 1) {
        return 1 << 20;
    }
    const auto shiftLeft = [](std::int64_t x, int bits) { return rangeOf(DataType::Int32).clamp(x << bits); };
    constexpr std::int64_t halfRootTwo = 1518500250;
    const int pairs = (std::countl_zero(static_cast<std::uint32_t>(value)) - 1) / 2 - 1;
    const std::int64_t half = (std::int64_t{value} << (2 * pairs)) / 4;
    std::int64_t root = 1 << 28;
    for (int step = 0; step < 5; ++step) {
        const std::int64_t cube = shiftLeft(highProduct(highProduct(root, root), root), 6);
        root = shiftLeft(highProduct(3 << 27, root) - highProduct(half, cube), 3);
    }
    const int exponent = 11 - pairs;
    root = highProduct(root, halfRootTwo) << std::max(-exponent, 0);
    return highProduct(1 << (20 - std::max(exponent, 0)), root);
}

} // namespace weir::reference
