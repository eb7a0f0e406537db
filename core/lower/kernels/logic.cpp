#include "lower/kernels/logic.h"

#include "lower/kernels/gather.h"
#include "lower/kernels/tiles.h"

namespace weir::lower {

void compareInto(Builder& builder, KernelSpec comparison, Array left, Array right, const Array& output)
{
    using enum program::KernelKind;
    if (builder.avoids(Behaviour::InferredOutputStage)) {
        const Array mask = apply(builder, comparison, left, right, ElementFormat{});
        applyInto(builder, KernelSpec(And), mask, scalar(builder, 1, mask.format), asBits(output));
        return;
    }
    // The opposite comparison, plus 1.
    program::Arithmetic& arithmetic = comparison.arithmetic;
    if (arithmetic.kind == Equal || arithmetic.kind == NotEqual) {
        arithmetic.kind = arithmetic.kind == Equal ? NotEqual : Equal;
    } else {
        arithmetic.kind = arithmetic.kind == Greater ? GreaterEqual : Greater;
        std::swap(left, right);
        std::swap(arithmetic.scaleA, arithmetic.scaleB);
    }
    applyInto(builder, comparison, left, right, output.as({program::ElementType::Int8, 1}));
}

Array flagsOfSign(Builder& builder, const Array& words, Signs wanted)
{
    // Saturation keeps the sign, which a table then turns into the answer.
    ByteMap map;
    std::fill_n(map.begin(), 128, wanted.positive);
    std::fill_n(map.begin() + 128, 128, wanted.negative);
    map.front() = wanted.zero;
    return mapped(builder, scaledCopy(builder, words, {}, ElementFormat{}), map, flagFormat);
}

Array flagsWhere(Builder& builder, program::KernelKind comparison, const Array& left, const Array& right)
{
    using enum program::KernelKind;
    if (!builder.capabilities().has(comparison)) {
        const Array difference =
            uniformValueOf(builder, right) == 0 && right.elements() == 1 && left.rank() >= right.rank()
                ? left
                : apply(builder, KernelSpec(Sub), left, right);
        return flagsOfSign(
            builder, difference,
            {comparison == NotEqual, comparison == Equal || comparison == GreaterEqual, comparison != Equal});
    }
    Array flags = builder.allocate(broadcastShapeOf(left, right), flagFormat, resultOrder(builder, left, right));
    compareInto(builder, KernelSpec(comparison), left, right, flags);
    return flags;
}

Array maskOf(Builder& builder, const Array& flags, bool wanted, ElementFormat format)
{
    const ValueRange limits = limitsOf(format.type);
    const auto maskFor = [&](std::int64_t value) { return (value != 0) == wanted ? limits.highest : limits.lowest; };
    if (program::bytesOf(format.type) == 1) {
        ByteMap map;
        map.fill(static_cast<std::uint8_t>(maskFor(1)));
        map.front() = static_cast<std::uint8_t>(maskFor(0));
        return builder.constantOf(flags) ? builder.mappedConstant(flags, map).as(format)
                                         : mapped(builder, flags, map, format);
    }
    if (builder.constantOf(flags)) {
        std::vector<std::int64_t> values = constantValuesOf(builder, flags);
        std::ranges::transform(values, values.begin(), maskFor);
        return builder.constant(values, flags.shape, format);
    }
    Array mask = builder.allocate(flags.shape, format, memoryOrderOf(flags));
    applyWeight(builder, flags, wanted ? 2 : -2, {wanted ? -1 : 1, {32768, 0}}, mask);
    return mask;
}

Array asBits(const Array& array)
{
    return array.as(array.format.type == program::ElementType::UInt8 ? ElementFormat{} : array.format.raw());
}

Array selected(Builder& builder, const Array& flags, const Array& ifSet, const Array& ifClear)
{
    using enum program::KernelKind;
    if (!builder.capabilities().has(AndNot) && ifSet.elementBytes == 4) {
        const Array halves = selected(builder, splitElements(flags, flags.format), splitElements(ifSet, plainInt16),
                                      splitElements(ifClear, plainInt16));
        return joinedElements(builder, halves, {halves.shape.begin(), halves.shape.end() - 1}, plainInt32);
    }
    if (!builder.capabilities().has(AndNot)) {
        const auto masked = [&](const Array& side, bool wanted) {
            const Array raw = side.raw();
            const Array mask = maskOf(builder, flags, wanted, raw.format);
            Array result = apply(builder, KernelSpec(Min), raw, mask, raw.format);
            noteTilesOfBinary(builder, KernelSpec(Min), {raw, mask}, result);
            return result;
        };
        // So attention hides scores. The mask alone then gives the other side.
        const auto isLowest = [&](const Array& side) {
            return side.elements() == 1 && uniformValueOf(builder, side) == limitsOf(side.format.type).lowest;
        };
        if (isLowest(ifClear) || isLowest(ifSet)) {
            const bool keepsSet = isLowest(ifClear);
            const Array kept = masked(keepsSet ? ifSet : ifClear, keepsSet);
            return kept.reshaped(broadcastShapeOf(kept, keepsSet ? ifClear : ifSet));
        }
        const Array chosen = masked(ifSet, true);
        return apply(builder, KernelSpec(Max), chosen, masked(ifClear, false), chosen.format);
    }
    const ElementFormat format = asBits(ifSet).format;
    Array mask =
        apply(builder, KernelSpec(NotEqual), asBits(flags), scalar(builder, 0, ElementFormat{}), ElementFormat{});
    if (format != mask.format) {
        mask = apply(builder, KernelSpec(Add), mask, scalar(builder, 0, mask.format), format);
    }
    const Array others = apply(builder, KernelSpec(AndNot), asBits(ifClear), mask, format);
    return apply(builder, KernelSpec(Or), apply(builder, KernelSpec(And), asBits(ifSet), mask, format), others, format);
}

} // namespace weir::lower
