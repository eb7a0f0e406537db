#include "reference/tflite/kernels.h"
#include "reference/tflite/remap.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace weir::reference {
namespace {

template <typename T>
using Combiner = std::function<T(T, T)>;

Integers broadcastIntegers(const Operands& op, int position)
{
    const DataType type = op.input(position).type;
    if (!isInteger(type) || bitsOf(type) < 8) {
        refuseTypes(op);
    }
    return integersOf(broadcastInput(op, position), type, op.output().elements());
}

Combiner<float> realCombinerOf(const Operands& op)
{
    switch (op.code()) {
    case OpCode::Add: return std::plus<float>();
    case OpCode::Sub: return std::minus<float>();
    case OpCode::Mul: return std::multiplies<float>();
    case OpCode::Div: return std::divides<float>();
    case OpCode::FloorDiv: return [](double a, double b) { return static_cast<float>(std::floor(a / b)); };
    case OpCode::FloorMod:
        return [](float a, float b) {
            const float rest = std::fmod(a, b);
            return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
        };
    case OpCode::Maximum: return [](float a, float b) { return a > b ? a : b; };
    case OpCode::Minimum: return [](float a, float b) { return a < b ? a : b; };
    case OpCode::Pow: return [](float a, float b) { return std::pow(a, b); };
    case OpCode::Prelu: return [](float a, float b) { return a >= 0 ? a : a * b; };
    case OpCode::SquaredDifference: return [](float a, float b) { return (a - b) * (a - b); };
    default: refuseTypes(op);
    }
}

/// The quotient towards zero, and the remainder.
std::pair<std::int64_t, std::int64_t> dividePlain(std::int64_t a, std::int64_t b)
{
    require(b != 0, "it divides by zero");
    return b == -1 ? std::pair(static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(a)), std::int64_t{0})
                   : std::pair(a / b, a % b);
}

/// Arithmetic on the stored values, which wraps.
Combiner<std::int64_t> plainCombinerOf(const Operands& op)
{
    using Int = std::int64_t;
    using Bits = std::uint64_t;
    switch (op.code()) {
    case OpCode::Add: return [](Bits a, Bits b) { return static_cast<Int>(a + b); };
    case OpCode::Sub: return [](Bits a, Bits b) { return static_cast<Int>(a - b); };
    case OpCode::Mul: return [](Bits a, Bits b) { return static_cast<Int>(a * b); };
    case OpCode::SquaredDifference: return [](Bits a, Bits b) { return static_cast<Int>((a - b) * (a - b)); };
    case OpCode::Div: return [](Int a, Int b) { return dividePlain(a, b).first; };
    case OpCode::FloorDiv:
    case OpCode::FloorMod:
        return [wantsQuotient = op.code() == OpCode::FloorDiv](Int a, Int b) {
            const auto [quotient, rest] = dividePlain(a, b);
            const Int borrow = rest != 0 && (rest < 0) != (b < 0) ? 1 : 0;
            return wantsQuotient ? quotient - borrow : rest + borrow * b;
        };
    case OpCode::Maximum: return [](Int a, Int b) { return std::max(a, b); };
    case OpCode::Minimum: return [](Int a, Int b) { return std::min(a, b); };
    case OpCode::LogicalAnd: return std::logical_and<Int>();
    case OpCode::LogicalOr: return std::logical_or<Int>();
    case OpCode::Pow: return [](Int a, Int b) { return roundToInteger(std::pow(a, b)); };
    default: refuseTypes(op);
    }
}

/// Brings both operands to twice the larger scale, with `headroom` more bits.
struct CommonScale {
    CommonScale(const Operands& op, int bits)
        : scale(2.0 * std::max(op.input(0).scale(), op.input(1).scale())), headroom(bits),
          left(quantiseMultiplier(op.input(0).scale() / scale)), right(quantiseMultiplier(op.input(1).scale() / scale))
    {
    }

    [[nodiscard]] std::int64_t sum(std::int64_t a, std::int64_t b, int sign) const
    {
        return scaleDouble(a << headroom, left) + sign * scaleDouble(b << headroom, right);
    }

    double scale;
    int headroom;
    Multiplier left;
    Multiplier right;
};

std::int64_t divideQuantised(std::int64_t a, std::int64_t b, Multiplier multiplier)
{
    require(b != 0, "it divides by zero");
    const std::int64_t numerator = b < 0 ? -a : a;
    const Multiplier inverse = reciprocalOf(std::abs(b));
    const auto magnitude = static_cast<std::uint32_t>(numerator < 0 ? -2 * numerator - 1 : 2 * numerator);
    const int headroom = std::min(std::countl_zero(magnitude), 31);
    const std::int64_t quotient = highProduct(numerator << headroom, inverse.mantissa);
    return scaleDouble(quotient, {multiplier.mantissa, multiplier.shift + inverse.shift - 31 + headroom});
}

std::int64_t wrappedTo(std::int64_t value, int bits)
{
    return value - (scaleNatural(value, {1, bits}) << bits);
}

/// From values less their zero points to one without its own. Empty where the stored values are used as they are.
Combiner<std::int64_t> quantisedCombinerOf(const Operands& op)
{
    using Int = std::int64_t;
    const float left = op.input(0).scale();
    const float right = op.input(1).scale();
    const float output = op.output().scale();
    const bool isWide = op.input(0).type == DataType::Int16;
    switch (op.code()) {
    case OpCode::Add:
    case OpCode::Sub: {
        // As in TFLite Micro, `pot_scale_int16` makes no difference.
        const CommonScale common(op, isWide ? 15 : 20);
        const Multiplier rescale = quantiseMultiplier(common.scale / std::ldexp(double{output}, common.headroom));
        return [=, sign = op.code() == OpCode::Add ? 1 : -1](Int a, Int b) {
            return scaleDouble(common.sum(a, b, sign), rescale);
        };
    }
    case OpCode::SquaredDifference: {
        const CommonScale common(op, isWide ? 0 : 7);
        const Multiplier rescale =
            quantiseMultiplier(common.scale * common.scale / std::ldexp(double{output}, 2 * common.headroom));
        return [=](Int a, Int b) { return scaleDouble(common.sum(a, b, -1) * common.sum(a, b, -1), rescale); };
    }
    case OpCode::Mul:
        return [isWide, rescale = quantiseMultiplier(left * right / output)](Int a, Int b) {
            return scaleDouble(isWide ? a * b : wrappedTo(a * b, bitsKeptBy(rescale)), rescale);
        };
    case OpCode::Div:
        return [rescale = quantiseMultiplier(left / (right * output))](Int a, Int b) {
            return divideQuantised(a, b, rescale);
        };
    case OpCode::Prelu:
        return [above = quantiseMultiplier(left / output), below = quantiseMultiplier(left * right / output)](
                   Int a, Int b) { return a >= 0 ? scaleDouble(a, above) : scaleDouble(a * b, below); };
    case OpCode::Pow:
        return [=](Int a, Int b) {
            return roundToInteger(std::pow(left * static_cast<float>(a), right * static_cast<float>(b)) * (1 / output));
        };
    default: return {};
    }
}

template <typename T>
bool compareValues(OpCode code, T a, T b)
{
    switch (code) {
    case OpCode::Equal: return a == b;
    case OpCode::NotEqual: return a != b;
    case OpCode::Greater: return a > b;
    case OpCode::GreaterEqual: return a >= b;
    case OpCode::Less: return a < b;
    default: return a <= b;
    }
}

/// 8-bit operands are compared in units of 1/256.
Integers comparableIntegers(const Operands& op, int position)
{
    const Tensor& input = op.input(position);
    Integers values = broadcastIntegers(op, position);
    if (isQuantised(op.input(0)) && isQuantised(op.input(1)) && bitsOf(input.type) == 8) {
        const Multiplier multiplier = quantiseMultiplier(input.scale());
        for (std::int64_t& value : values) {
            value = scaleDouble(256 * (value - input.zeroPoint()), multiplier);
        }
    }
    return values;
}

} // namespace

Blob runBinary(const Operands& op)
{
    const Tensor& output = op.output();
    if (op.input(0).type == DataType::Float32 && op.input(1).type == DataType::Float32) {
        std::vector<float> values = floatsOf(broadcastInput(op, 0));
        const std::vector<float> others = floatsOf(broadcastInput(op, 1));
        const Combiner<float> combine = realCombinerOf(op);
        const RealRange range = realRangeOf(op.options().activation);
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = std::clamp(combine(values[i], others[i]), range.lowest, range.highest);
        }
        return bytesOf(values);
    }
    Integers values = broadcastIntegers(op, 0);
    const Integers others = broadcastIntegers(op, 1);
    if (!isInteger(output.type)) {
        refuseTypes(op);
    }
    const ValueRange range = activationRange(op.options().activation, output);
    const bool isScaled = isQuantised(op.input(0)) && isQuantised(op.input(1)) && isQuantised(output);
    if (const auto combine = isScaled ? quantisedCombinerOf(op) : nullptr) {
        const int leftZero = op.input(0).zeroPoint();
        const int rightZero = op.input(1).zeroPoint();
        const int zero = output.zeroPoint();
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = range.clamp(zero + combine(values[i] - leftZero, others[i] - rightZero));
        }
        return bytesOf(values, output.type);
    }
    std::transform(values.begin(), values.end(), others.begin(), values.begin(), plainCombinerOf(op));
    values = integersOf(bytesOf(values, output.type), output.type, std::ssize(values));
    for (std::int64_t& value : values) {
        value = range.clamp(value);
    }
    return bytesOf(values, output.type);
}

Blob runComparison(const Operands& op)
{
    const auto compareAll = [&](const auto& left, const auto& right) {
        Blob result(left.size());
        for (std::size_t i = 0; i < result.size(); ++i) {
            result[i] = compareValues(op.code(), left[i], right[i]) ? 1 : 0;
        }
        return result;
    };
    if (op.input(0).type == DataType::Float32) {
        return compareAll(floatsOf(broadcastInput(op, 0)), floatsOf(broadcastInput(op, 1)));
    }
    return compareAll(comparableIntegers(op, 0), comparableIntegers(op, 1));
}

Blob runSelection(const Operands& op)
{
    const Shape& shape = op.output().shape;
    Shape conditionShape = op.shape(0);
    if (op.code() == OpCode::Select && conditionShape.size() == 1) {
        conditionShape.resize(shape.size(), 1);
    }
    const Blob condition = broadcast(op.bytes(0), conditionShape, DataType::Bool, shape);
    const Blob chosen = broadcastInput(op, 1);
    Blob result = broadcastInput(op, 2);
    const std::size_t elementBytes = result.size() / condition.size();
    if (elementBytes == 0) {
        refuseTypes(op);
    }
    for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = condition[i / elementBytes] != 0 ? chosen[i] : result[i];
    }
    return result;
}

} // namespace weir::reference
