#include "lower/kernels/gather.h"
#include "lower/kernels/logic.h"
#include "lower/tosa/rules/operands.h"

#include <algorithm>

// RESCALE, CLAMP, TABLE and CAST, where they are neither part of another node's kernel nor of a table of bytes.
namespace weir::lower::tosa {
namespace {

bool hasUnsignedSide(const Pattern& pattern)
{
    return pattern.attributes().inputUnsigned || pattern.attributes().outputUnsigned;
}

void lowerRescale(NetworkBuilder& builder, const Pattern& pattern)
{
    builder.define(pattern.result, rescaled(builder, builder.operand(pattern.node.inputs[0], pattern.integer(3)),
                                            rescalingOf(pattern.model, pattern.node)));
}

void lowerUnsignedRescale(NetworkBuilder& builder, const Pattern& pattern)
{
    const Attributes& attributes = pattern.attributes();
    const Rescaling rescaling = rescalingOf(pattern.model, pattern.node);
    const std::int64_t inputSpan = std::int64_t{1} << bitsOf(pattern.input().type);
    const std::int64_t outputSpan = std::int64_t{1} << bitsOf(pattern.output().type);
    Words words(builder, builder.operand(pattern.node.inputs[0], attributes.inputUnsigned ? 0 : pattern.integer(3)));
    if (attributes.inputUnsigned) {
        words = words.minus(words.signs().times(inputSpan)).minus(pattern.integer(3) & (inputSpan - 1));
        builder.define(pattern.result, rescaled(builder, words.array(), rescaling));
        return;
    }
    const std::int64_t zeroPoint = pattern.integer(4) & (outputSpan - 1);
    words = {builder, rescaled(builder, words.array(), rescaling.to(plainInt32))};
    words = words.atLeast(-zeroPoint).atMost(outputSpan - 1 - zeroPoint).plus(zeroPoint);
    builder.define(pattern.result, builder.packed(lowPartsOf(words.array(), rescaling.format.raw())));
}

std::optional<Compute> rescalingCopy(const Pattern& pattern, TensorId source)
{
    if (pattern.node.inputs[0] != source || hasUnsignedSide(pattern)) {
        return std::nullopt;
    }
    const Rescaling rescaling = rescalingOf(pattern.model, pattern.node);
    return rescale(rescaling.scale(), rescaling.rounding)
        .kernel({ElementType::Int8, pattern.integer(3)}, rescaling.format);
}

/// A copy with a clamp or a table, which the passes hand to its producer if they can.
Array throughOutputStage(Builder& builder, const Array& input, const KernelSpec& spec)
{
    Array output = builder.allocateLike(input, input.shape, memoryOrderOf(input));
    builder.move(input, output).kernel = spec.kernel(input.format, input.format);
    return output;
}

void lowerClamp(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    const ValueRange limits{pattern.attributes().minimum, pattern.attributes().maximum};
    builder.define(pattern.result, limits == limitsOf(input.format.type)
                                       ? input
                                       : throughOutputStage(builder, input, rescale().clampedTo(limits)));
}

/// A table of 16 bits whose entries are what `entry` makes of a knot and the slope after it. A slope that overflows is
/// never used by a valid graph.
template <typename Entry>
Array lookedUpIn(NetworkBuilder& builder, const Pattern& pattern, const Entry& entry)
{
    const std::vector<int> knots = pattern.integers(1);
    std::vector<std::int64_t> entries;
    for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
        const auto [base, slope] = entry(knots[i], std::clamp<int>(knots[i + 1] - knots[i], INT16_MIN, INT16_MAX));
        entries.insert(entries.end(), {base, slope});
    }
    return throughOutputStage(builder, builder.operand(pattern.node.inputs[0]),
                              rescale().withTable(share(bytesOf(entries, DataType::Int16))));
}

bool dropsTableFraction(const Pattern& pattern)
{
    constexpr int fractionBits = 7;
    const Rescaling& rescaling = pattern.rescaling;
    const auto [multiplier, shift] = rescaling.scale();
    return rescaling.isUniform() && rescaling.format == plainInt16 && rescaling.rounding == Rounding::Natural &&
           std::uint64_t{multiplier} << fractionBits == std::uint64_t{1} << shift;
}

void lowerInterpolation(NetworkBuilder& builder, const Pattern& pattern)
{
    builder.define(pattern.result,
                   lookedUpIn(builder, pattern, [](int base, int slope) { return std::pair(base, slope); }));
}

void lowerFineTable(NetworkBuilder& builder, const Pattern& pattern)
{
    constexpr int steps = 128;
    const auto productOf = [&](const Array& a, const Array& b) {
        return Words(builder, apply(builder, KernelSpec(KernelKind::Mul), a, b));
    };
    const Array slopes = lookedUpIn(builder, pattern, [](int, int slope) { return std::pair(slope, 0); });
    const Words rise =
        productOf(slopes, lookedUpIn(builder, pattern, [](int, int) { return std::pair(0, int{steps}); }));
    const Array bases = lookedUpIn(builder, pattern, [](int base, int) { return std::pair(base, 0); });
    builder.define(pattern.result, productOf(bases, scalar(builder, steps, plainInt16)).plus(rise).array());
}

void lowerByteTable(NetworkBuilder& builder, const Pattern& pattern)
{
    ByteMap map;
    std::ranges::rotate_copy(*pattern.input(1).data, pattern.input(1).data->begin() + 128, map.begin());
    builder.define(pattern.result, mapped(builder, builder.operand(pattern.node.inputs[0]), map));
}

void lowerCast(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    const ElementFormat format = formatOf(pattern.output());
    if (pattern.output().type == DataType::Bool) {
        const Array words = Words(builder, input).array();
        builder.define(pattern.result, flagsWhere(builder, KernelKind::NotEqual, words, scalar(builder, 0)));
    } else if (program::bytesOf(format.type) < input.elementBytes) {
        builder.define(pattern.result, builder.packed(lowPartsOf(input, format), memoryOrderOf(input)));
    } else {
        builder.define(pattern.result, converted(builder, asBits(input), format));
    }
}

} // namespace

std::vector<OperatorRule> conversionRules()
{
    return {
        {.ops = {Op::Rescale},
         .forms = {{.description = "With an unsigned side of 16 bits or a scale for each channel, in 32 bits.",
                    .lower = lowerUnsignedRescale,
                    .appliesTo = hasUnsignedSide},
                   {.description =
                        "Where it is not part of another kernel: a copy between 8 and 16 bits; a 1x1 depthwise "
                        "convolution to 32 bits or for each channel; or from 32 bits, a multiplication for "
                        "each different shift.",
                    .lower = lowerRescale}},
         .kernel = rescalingCopy},
        {.ops = {Op::Clamp},
         .forms = {{"The clamp of the kernel that makes its input, also across operators that only move bytes; or else "
                    "a copy.",
                    {},
                    lowerClamp}}},
        {.ops = {Op::Table},
         .rescalingForms = 1,
         .forms = {{.description =
                        "For int16 with a RESCALE by 1/128, the hardware's table of 16 bits. It is fused into "
                        "a convolution, ADD or SUB before it.",
                    .lower = lowerInterpolation,
                    .appliesTo = dropsTableFraction},
                   {.description = "For int8, a table of bytes.",
                    .lower = lowerByteTable,
                    .appliesTo = [](const Pattern& pattern) { return pattern.input().type == DataType::Int8; }},
                   {.description = "Tables of the knot, the slope and the fraction, two products and a sum.",
                    .lower = lowerFineTable}}},
        {.ops = {Op::Cast},
         .forms = {{"A copy that widens, or of the low bytes; to bool, a comparison with 0.", {}, lowerCast}}},
    };
}

} // namespace weir::lower::tosa
