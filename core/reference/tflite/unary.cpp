#include "reference/curves.h"
#include "reference/tflite/kernels.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weir::reference {
namespace {

using RealFunction = std::function<float(float)>;

/// From a stored value to a stored value, not yet saturated.
using StoredFunction = std::function<std::int64_t(std::int64_t)>;

float exactGelu(float x)
{
    return 0.5F * x * std::erfc(x * static_cast<float>(-std::numbers::sqrt2 / 2));
}

float approximateGelu(float x)
{
    constexpr auto rootOfTwoOverPi = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
    return 0.5F * x * (1 + std::tanh(rootOfTwoOverPi * (x + 0.044715F * x * x * x)));
}

RealFunction realFunctionOf(const Operands& op)
{
    switch (op.code()) {
    case OpCode::Abs: return [](float x) { return std::abs(x); };
    case OpCode::Ceil: return [](float x) { return std::ceil(x); };
    case OpCode::Cos: return [](float x) { return std::cos(x); };
    case OpCode::Elu: return [](float x) { return x < 0 ? std::expm1(x) : x; };
    case OpCode::Exp: return [](float x) { return std::exp(x); };
    case OpCode::Floor: return [](float x) { return std::floor(x); };
    case OpCode::Gelu: return op.options().approximate ? approximateGelu : exactGelu;
    case OpCode::HardSwish: return [](float x) { return x * std::clamp(x + 3, 0.0F, 6.0F) / 6; };
    case OpCode::LeakyRelu: return [alpha = op.options().alpha](float x) { return x > 0 ? x : x * alpha; };
    case OpCode::Log: return [](float x) { return std::log(x); };
    case OpCode::Logistic: return [](float x) { return 1 / (1 + std::exp(-x)); };
    case OpCode::Neg: return [](float x) { return -x; };
    case OpCode::Round: return [](float x) { return std::nearbyint(x); };
    case OpCode::Rsqrt: return [](float x) { return 1 / std::sqrt(x); };
    case OpCode::Sign: return [](float x) { return x > 0 ? 1.0F : (x < 0 ? -1.0F : 0.0F); };
    case OpCode::Sin: return [](float x) { return std::sin(x); };
    case OpCode::Sqrt: return [](float x) { return std::sqrt(x); };
    case OpCode::Square: return [](float x) { return x * x; };
    case OpCode::Tanh: return [](float x) { return std::tanh(x); };
    case OpCode::Relu:
    case OpCode::Relu0To1:
    case OpCode::Relu6:
    case OpCode::ReluN1To1:
        return [range = realRangeOf(op.code())](float x) { return std::clamp(x, range.lowest, range.highest); };
    default: refuseTypes(op);
    }
}

StoredFunction plainFunctionOf(const Operands& op)
{
    const auto negate = [](std::int64_t x) { return static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(x)); };
    switch (op.code()) {
    case OpCode::Abs: return [=](std::int64_t x) { return x < 0 ? negate(x) : x; };
    case OpCode::LogicalNot: return [](std::int64_t x) { return x == 0 ? 1 : 0; };
    case OpCode::Neg: return negate;
    case OpCode::Sign: return [](std::int64_t x) { return std::clamp<std::int64_t>(x, -1, 1); };
    case OpCode::Square: return [](std::uint64_t x) { return static_cast<std::int64_t>(x * x); };
    case OpCode::Relu:
    case OpCode::Relu0To1:
    case OpCode::Relu6:
    case OpCode::ReluN1To1:
        return
            [range = activationRange(realRangeOf(op.code()), op.output())](std::int64_t x) { return range.clamp(x); };
    default: refuseTypes(op);
    }
}

/// Works in 16 bits throughout, so it differs from the real function now and then.
StoredFunction hardSwishOf(const Tensor& input, const Tensor& output)
{
    const float fineScale = input.scale() / 128;
    const Multiplier toOutput = quantiseMultiplier16(fineScale / output.scale());
    const Multiplier toGate = quantiseMultiplier16(fineScale / (3.0F / 32768));
    return [=, zero = output.zeroPoint()](std::int64_t value) {
        const ValueRange range = rangeOf(DataType::Int16);
        const std::int64_t fine = 128 * value;
        const int gateExponent = 15 - toGate.shift;
        std::int64_t gate = 0;
        if (gateExponent > 0) {
            const std::int64_t shifted = range.clamp(fine << std::min(gateExponent - 1, 16));
            gate = range.clamp(2 * scaleNatural(shifted, {toGate.mantissa, 15}));
        } else {
            gate = divideByPowerOfTwo(scaleNatural(fine, {toGate.mantissa, 15}), -gateExponent);
        }
        const std::int64_t gated = ((gate + 32768) >> 1) * scaleNatural(fine, {toOutput.mantissa, 15}) / 32768;
        return zero + (toOutput.shift >= 15 ? divideByPowerOfTwo(gated, toOutput.shift - 15)
                                            : scaleNatural(gated, {1, toOutput.shift - 15}));
    };
}

/// Takes the value less its zero point.
StoredFunction eightBitFunctionOf(const Operands& op)
{
    const Tensor& input = op.input(0);
    const Tensor& output = op.output();
    const int zero = output.zeroPoint();
    const ValueRange range = rangeOf(output.type);
    if (op.code() == OpCode::HardSwish) {
        return hardSwishOf(input, output);
    }
    if (op.code() == OpCode::Rsqrt) {
        Multiplier multiplier = quantiseMultiplier(1.0 / (std::sqrt(input.scale()) * output.scale()));
        multiplier.shift += 20;
        return [=](std::int64_t value) {
            return value > 0 ? zero + scaleDouble(inverseSquareRoot(static_cast<int>(value)), multiplier)
                             : range.highest;
        };
    }
    return [=, function = realFunctionOf(op), isLog = op.code() == OpCode::Log, scale = input.scale(),
            gain = 1 / output.scale()](std::int64_t value) {
        return isLog && value <= 0 ? range.lowest
                                   : zero + roundToInteger(function(scale * static_cast<float>(value)) * gain);
    };
}

/// Takes the value less its zero point.
StoredFunction sixteenBitFunctionOf(const Operands& op)
{
    const Tensor& input = op.input(0);
    switch (op.code()) {
    case OpCode::Tanh:
    case OpCode::Logistic:
        return [curve = op.code() == OpCode::Tanh ? tanhCurve : sigmoidCurve,
                multiplier = curveInputMultiplier(input.scale())](std::int64_t value) {
            return curve(scaleNatural(value, multiplier));
        };
    case OpCode::Exp:
    case OpCode::Log:
    case OpCode::Rsqrt:
    case OpCode::Gelu:
        return [knots = op.code() == OpCode::Gelu ? knotsOf(realFunctionOf(op), input, op.output())
                                                  : knotsOf(op.code(), input, op.output()),
                zero = input.zeroPoint()](std::int64_t value) {
            return interpolate(knots, static_cast<int>(value + zero));
        };
    default: refuseTypes(op);
    }
}

/// Takes the value less its zero point.
StoredFunction quantisedFunctionOf(const Operands& op)
{
    const Tensor& input = op.input(0);
    const Tensor& output = op.output();
    const int zero = output.zeroPoint();
    const Multiplier rescale = quantiseMultiplier(input.scale() / output.scale());
    switch (op.code()) {
    case OpCode::Abs: return [=](std::int64_t value) { return zero + scaleDouble(std::abs(value), rescale); };
    case OpCode::Neg: return [=](std::int64_t value) { return zero + scaleDouble(-value, rescale); };
    case OpCode::LeakyRelu:
        return [=, slope = quantiseMultiplier(input.scale() * op.options().alpha / output.scale())](
                   std::int64_t value) { return zero + scaleDouble(value, value >= 0 ? rescale : slope); };
    case OpCode::Relu:
    case OpCode::Relu0To1:
    case OpCode::Relu6:
    case OpCode::ReluN1To1:
        return [=, range = activationRange(realRangeOf(op.code()), output)](std::int64_t value) {
            return range.clamp(zero + scaleDouble(value, rescale));
        };
    default: return bitsOf(input.type) == 8 ? eightBitFunctionOf(op) : sixteenBitFunctionOf(op);
    }
}

Blob runQuantisedUnary(const Operands& op)
{
    const Tensor& input = op.input(0);
    const ValueRange range = rangeOf(input.type);
    const StoredFunction function = quantisedFunctionOf(op);
    const auto evaluate = [&](std::int64_t stored) { return range.clamp(function(stored - input.zeroPoint())); };
    if (bitsOf(input.type) > 8) {
        Integers values = op.integers(0);
        std::transform(values.begin(), values.end(), values.begin(), evaluate);
        return bytesOf(values, input.type);
    }
    std::array<std::uint8_t, 256> table{};
    for (std::int64_t stored = range.lowest; stored <= range.highest; ++stored) {
        table[static_cast<std::uint8_t>(stored)] = static_cast<std::uint8_t>(evaluate(stored));
    }
    const BlobView bytes = op.bytes(0);
    Blob result(bytes.size());
    std::transform(bytes.begin(), bytes.end(), result.begin(), [&](std::uint8_t byte) { return table[byte]; });
    return result;
}

} // namespace

Blob runUnary(const Operands& op)
{
    const Tensor& input = op.input(0);
    if (input.type == DataType::Float32) {
        std::vector<float> values = op.floats(0);
        std::transform(values.begin(), values.end(), values.begin(), realFunctionOf(op));
        return bytesOf(values);
    }
    if (isQuantised(input) && isQuantised(op.output())) {
        return runQuantisedUnary(op);
    }
    if (!isInteger(input.type)) {
        refuseTypes(op);
    }
    const StoredFunction function = plainFunctionOf(op);
    Integers values = op.integers(0);
    std::transform(values.begin(), values.end(), values.begin(), function);
    return bytesOf(values, input.type);
}

} // namespace weir::reference
