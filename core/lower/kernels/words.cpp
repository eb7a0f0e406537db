#include "lower/kernels/words.h"

#include "lower/kernels/gather.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::KernelKind;

std::int64_t foldedWord(KernelKind kind, std::int64_t a, std::int64_t b, int shift)
{
    const auto rounded = [](std::int64_t value, std::int64_t bits) {
        return bits == 0 ? value : ((value >> (bits - 1)) + 1) >> 1;
    };
    switch (kind) {
    case KernelKind::Add: return rounded(a + b, shift);
    case KernelKind::Sub: return rounded(a - b, shift);
    case KernelKind::Mul: return rounded(a * b, shift);
    case KernelKind::Min: return std::min(a, b);
    case KernelKind::Max: return std::max(a, b);
    case KernelKind::ShiftLeft: return a << (b & 31);
    default: return rounded(a, b & 31);
    }
}

Array halfOf(const Words& words, bool isHigh)
{
    Array half = lowPartsOf(words.array(), plainInt16);
    half.offset += isHigh ? half.elementBytes : 0;
    return half;
}

template <typename Function>
ByteMap mapOfBytes(const Function& function)
{
    ByteMap map;
    for (int byte = 0; byte < 256; ++byte) {
        map[byte] = static_cast<std::uint8_t>(function(byte));
    }
    return map;
}

} // namespace

Words::Words(Builder& builder, const Array& array) : m_builder(&builder), m_array(array)
{
    if (array.elementBytes < 4 && builder.constantOf(array)) {
        std::vector<std::int64_t> values = constantValuesOf(builder, array);
        std::ranges::for_each(values, [&](std::int64_t& value) { value -= array.format.zeroPoint; });
        m_array = builder.constant(values, array.shape, plainInt32);
    } else if (array.elementBytes < 4) {
        m_array = widened(builder, array);
    }
}

Words Words::with(KernelKind kind, const Words& other, int shift) const
{
    Builder& builder = *m_builder;
    const Array& larger = other.m_array.elements() > m_array.elements() ? other.m_array : m_array;
    const Array& smaller = &larger == &m_array ? other.m_array : m_array;
    if (!builder.constantOf(larger) || !builder.constantOf(smaller) ||
        (larger.shape != smaller.shape && smaller.elements() > 1)) {
        const KernelSpec spec(kind, {1, shift}, program::Rounding::Natural);
        return {builder, apply(builder, spec, m_array, other.m_array)};
    }
    const std::vector<std::int64_t> left = constantValuesOf(builder, m_array);
    const std::vector<std::int64_t> right = constantValuesOf(builder, other.m_array);
    std::vector<std::int64_t> values(larger.elements());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::int64_t exact = foldedWord(kind, left[i % left.size()], right[i % right.size()], shift);
        values[i] = builder.capabilities().saturates ? ValueRange{INT32_MIN, INT32_MAX}.clamp(exact) : exact;
    }
    return {builder, builder.constant(values, withRank(larger.shape, smaller.rank()), plainInt32)};
}

Array Words::saturatedTo(ElementFormat format) const
{
    return format == plainInt32 ? m_array : scaledCopy(*m_builder, m_array, {}, format);
}

Words flooredShift(const Words& value, const Words& bits)
{
    Builder& builder = value.builder();
    if (!builder.capabilities().saturates) {
        return {builder, apply(builder, KernelSpec(KernelKind::ShiftRight, {}, program::Rounding::Floor), value.array(),
                               bits.array())};
    }
    // Half a step, or 0 if there is no shift. Where subtracting it saturates, the result is the lowest anyway.
    const Words half = bits.of(1 << 30).roundedOff(bits.of(31).minus(bits)).atMost(bits.times(1 << 30));
    return value.minus(half).roundedOff(bits);
}

Words wrappedProduct(const Words& left, const Words& right)
{
    // Each operand is 65,536 times its rounded high half, plus its signed low half.
    Builder& builder = left.builder();
    const auto productOf = [&](const Array& a, const Array& b) {
        return Words(builder, apply(builder, KernelSpec(KernelKind::Mul), a, b));
    };
    const Array leftLow = builder.packed(halfOf(left, false));
    const Array rightLow = builder.packed(halfOf(right, false));
    const Words low = productOf(leftLow, rightLow);
    const Words first = productOf(halfOf(left.roundedOff(16), false), rightLow);
    const Words second = productOf(leftLow, halfOf(right.roundedOff(16), false));
    const Words cross(builder,
                      apply(builder, KernelSpec(KernelKind::Add), halfOf(first, false), halfOf(second, false)));
    const Words high = cross.plus(Words(builder, halfOf(low, true)));
    Words result(builder, builder.allocate(low.array().shape, plainInt32));
    builder.move(halfOf(low, false), halfOf(result, false));
    builder.move(halfOf(high, false), halfOf(result, true));
    return result;
}

Words wrappedLeftShift(const Words& value, const Words& bits)
{
    // 2^31 does not fit, but -2^31 has the same low bits.
    const Words lastStep = bits.minus(30).atLeast(0).times(-3).plus(1);
    return wrappedProduct(value, bits.of(1).shiftedLeft(bits.atMost(30)).times(lastStep));
}

Words logicalRightShift(const Words& value, const Words& bits)
{
    // A negative value stands for 2^32 more, which is added in two halves so that each fits.
    const Words half = value.signs().times(bits.atMost(1).negated()).shiftedLeft(bits.of(31).minus(bits));
    return flooredShift(value, bits).plus(half).plus(half);
}

Words leadingZeros(const Words& value)
{
    // No known stream counts the zeros of a value below 1, so those count as 1 and are then mended.
    Builder& builder = value.builder();
    const Words counts(builder, apply(builder, KernelSpec(KernelKind::Clz), value.atLeast(1).array(), plainInt32));
    return counts.plus(1).minus(value.atMost(1).atLeast(0)).plus(value.signs().times(32));
}

Words quotientOf(const Words& dividend, const Words& divisor, int bits)
{
    // Magnitudes are held as negative numbers, which reach one further.
    Words rest = dividend.atMost(dividend.negated());
    const Words unit = divisor.atMost(divisor.negated());
    Words quotient = dividend.of(0);
    const auto subtractIfItFits = [&](int bit) {
        const Words step = unit.times(std::int64_t{1} << bit);
        const Words fits = step.minus(rest).signs().plus(1);
        rest = rest.minus(fits.times(step));
        quotient = quotient.minus(fits.times(std::int64_t{1} << bit));
    };
    // After this the rest is above the lowest value, so a step that has saturated never fits.
    subtractIfItFits(0);
    for (int bit = std::min(bits, 31) - 1; bit >= 0; --bit) {
        subtractIfItFits(bit);
    }
    const auto signOf = [](const Words& words) { return words.signs().times(2).plus(1); };
    return quotient.times(signOf(dividend).times(signOf(divisor).negated()));
}

Array bitwiseByTables(Builder& builder, KernelKind kind, const Array& left, const Array& right, const Shape& shape)
{
    constexpr ElementFormat bytes{program::ElementType::UInt8, 0};
    const auto sumOf = [&](const Array& a, const Array& b) {
        return apply(builder, KernelSpec(KernelKind::Add), a, b, bytes);
    };
    const auto resultFor = [&](int shift) {
        const Array first = mapped(builder, splitElements(left, bytes),
                                   mapOfBytes([=](int x) { return (x >> shift & 15) << 4; }), bytes);
        const Array second =
            mapped(builder, splitElements(right, bytes), mapOfBytes([=](int x) { return x >> shift & 15; }), bytes);
        const ByteMap results = mapOfBytes([=](int pair) {
            const int a = pair >> 4;
            const int b = pair & 15;
            return (kind == KernelKind::And ? a & b : kind == KernelKind::Or ? a | b : a ^ b) << shift;
        });
        return mapped(builder, sumOf(first, second), results, bytes);
    };
    const Array high = resultFor(4);
    return joinedElements(builder, sumOf(high, resultFor(0)), shape, left.format);
}

} // namespace weir::lower
