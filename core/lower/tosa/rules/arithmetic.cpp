#include "lower/tosa/rules/operands.h"

#include <algorithm>
#include <bit>

namespace weir::lower::tosa {
namespace {

KernelKind arithmeticKindOf(Op op)
{
    switch (op) {
    case Op::Add: return KernelKind::Add;
    case Op::Sub: return KernelKind::Sub;
    case Op::Mul: return KernelKind::Mul;
    case Op::Maximum: return KernelKind::Max;
    case Op::Minimum: return KernelKind::Min;
    default: return KernelKind::Abs;
    }
}

KernelSpec rescalingSpecOf(const Pattern& pattern)
{
    return KernelSpec(arithmeticKindOf(pattern.node.op), pattern.rescaling.scale(), pattern.rescaling.rounding);
}

/// Whether one kernel can go from the narrow operands to the result. One that writes 32 bits cannot scale.
bool hasDirectTypes(const Pattern& pattern)
{
    const Rescaling& rescaling = pattern.rescaling;
    return hasNarrowOperands(pattern) && rescaling.isUniform() &&
           (rescaling.format != plainInt32 || rescaling.scale() == program::Scale{}) &&
           pattern.types().writes(arithmeticKindOf(pattern.node.op), pattern.narrowOperand(0)->format.type,
                                  rescaling.format.type);
}

/// Equal factors that are a power of two take the quicker mode, in which they have 16 bits. The rest of the power comes
/// off the output's shift, which moves no single rounding.
std::optional<KernelSpec> sumOfEqualFactors(const Pattern& pattern)
{
    constexpr int factorBits = 14;
    const std::optional<std::uint32_t> factor = pattern.narrowOperand(0)->widening.wholeFactor();
    if (!factor || !std::has_single_bit(*factor) || factor != pattern.narrowOperand(1)->widening.wholeFactor()) {
        return std::nullopt;
    }
    const int excess = std::max(std::countr_zero(*factor) - factorBits, 0);
    KernelSpec spec = rescalingSpecOf(pattern);
    spec.arithmetic.scaleA = spec.arithmetic.scaleB = {*factor >> excess, 0};
    spec.arithmetic.outputScale.shift -= excess;
    const bool isExact =
        excess == 0 || (spec.arithmetic.outputScale.shift >= 0 && spec.arithmetic.rounding == Rounding::Natural);
    return isExact ? std::optional(spec) : std::nullopt;
}

/// The hardware multiplies one operand by a fixed power of two, and the other by any smaller scale.
std::optional<KernelSpec> sumWithOneScale(const Pattern& pattern)
{
    const std::uint32_t fixed = 1U << (pattern.narrowOperand(0)->format.type == ElementType::Int8 ? 19 : 14);
    for (const std::size_t side : {0, 1}) {
        const Rescaling other = pattern.narrowOperand(side)->widening;
        if (pattern.narrowOperand(1 - side)->widening.wholeFactor() == fixed && other.rounding == Rounding::Natural &&
            std::uint64_t{other.scale().multiplier} >> other.scale().shift <= fixed) {
            KernelSpec spec = rescalingSpecOf(pattern);
            spec.arithmetic.operandScaling =
                side == 0 ? program::OperandScaling::ScaleA : program::OperandScaling::ScaleB;
            spec.arithmetic.scaleA = other.scale();
            spec.arithmetic.roundingA.mode = Rounding::Natural;
            return spec;
        }
    }
    return std::nullopt;
}

/// The one kernel for a binary node with all its RESCALEs, if there is one.
std::optional<KernelSpec> singleKernelOf(const Pattern& pattern)
{
    if (!hasDirectTypes(pattern)) {
        return std::nullopt;
    }
    if (pattern.node.op == Op::Mul) {
        return hasPlainOperands(pattern) && pattern.integer(2) == 0 ? std::optional(rescalingSpecOf(pattern))
                                                                    : std::nullopt;
    }
    if (pattern.rescaling.format == plainInt32) {
        return hasPlainOperands(pattern) ? std::optional(rescalingSpecOf(pattern)) : std::nullopt;
    }
    if (pattern.capabilities().hasSymmetricOperands) {
        KernelSpec spec = rescalingSpecOf(pattern);
        spec.arithmetic.usesGlobalScale = true;
        scaleBothOperands(spec.arithmetic, pattern);
        return spec;
    }
    const std::optional<KernelSpec> quicker = sumOfEqualFactors(pattern);
    return quicker ? quicker : sumWithOneScale(pattern);
}

bool isSingleKernel(const Pattern& pattern)
{
    return singleKernelOf(pattern).has_value();
}

void lowerSingleKernel(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Array> operands = narrowOperandsOf(builder, pattern);
    builder.define(pattern.result,
                   apply(builder, singleKernelOf(pattern).value(), operands[0], operands[1], pattern.rescaling.format));
}

/// For a square, or an operation with a scalar.
std::optional<Compute> kernelOnSource(const Pattern& pattern, TensorId source)
{
    const std::optional<KernelSpec> spec = singleKernelOf(pattern);
    if (!spec) {
        return std::nullopt;
    }
    const bool isReversed = pattern.narrowOperand(0)->tensor != source;
    const NarrowOperand own = pattern.narrowOperand(isReversed ? 1 : 0).value();
    const NarrowOperand other = pattern.narrowOperand(isReversed ? 0 : 1).value();
    const Tensor& constant = pattern.model.tensors[other.tensor];
    if (own.tensor != source || !(constant.isConstant() || (other.tensor == source && other.format == own.format))) {
        return std::nullopt;
    }
    Compute kernel = spec->kernel(own.format, pattern.rescaling.format);
    kernel.arithmetic.reversesOperands = isReversed;
    kernel.inputs.push_back({.type = other.format.type, .zeroPoint = other.format.zeroPoint});
    if (constant.isConstant()) {
        kernel.arithmetic.scalar = static_cast<int>(integersOf(*constant.data, constant.type, 1).front());
    }
    return kernel;
}

void lowerInWords(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Words> operands = wordsOfOperands(builder, pattern);
    const int shift = pattern.node.op == Op::Mul ? pattern.integer(2) : 0;
    builder.define(pattern.result, operands[0].with(arithmeticKindOf(pattern.node.op), operands[1], shift).array());
}

bool mayWrap(const Pattern& pattern)
{
    const auto magnitude = [](ValueRange range) { return std::max(-range.lowest, range.highest); };
    return pattern.integer(2) == 0 && magnitude(pattern.range(0)) * magnitude(pattern.range(1)) > INT32_MAX;
}

void lowerWrappingProduct(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Words> operands = wordsOfOperands(builder, pattern);
    builder.define(pattern.result, wrappedProduct(operands[0], operands[1]).array());
}

bool scalesAroundExtreme(const Pattern& pattern)
{
    return hasDirectTypes(pattern) && pattern.rescaling.format != plainInt32;
}

bool comparesBytes(const Pattern& pattern)
{
    return hasNarrowOperands(pattern) && pattern.narrowOperand(0)->format.type == ElementType::Int8 &&
           pattern.rescaling.isUniform() && pattern.rescaling.format.type == ElementType::Int8;
}

/// A RESCALE never decreases, so it may come before a maximum or minimum as well as after it.
void lowerExtremeOfBytes(NetworkBuilder& builder, const Pattern& pattern)
{
    std::vector<Array> operands = narrowOperandsOf(builder, pattern);
    for (const std::size_t side : {0, 1}) {
        const NarrowOperand operand = pattern.narrowOperand(side).value();
        ByteMap map;
        for (int byte = 0; byte < 256; ++byte) {
            const std::int64_t wide = operand.widening(static_cast<std::int8_t>(byte) - operand.format.zeroPoint);
            map[byte] = static_cast<std::uint8_t>(pattern.rescaling(wide));
        }
        operands[side] = mapped(builder, operands[side], map);
    }
    builder.define(pattern.result, apply(builder, KernelSpec(arithmeticKindOf(pattern.node.op)), operands[0],
                                         operands[1], ElementFormat{}));
}

bool hasScaledAbs(const Pattern& pattern)
{
    return hasPlainOperands(pattern) && hasDirectTypes(pattern);
}

void lowerNarrowAbs(NetworkBuilder& builder, const Pattern& pattern)
{
    builder.define(pattern.result, apply(builder, rescalingSpecOf(pattern), narrowOperandsOf(builder, pattern).front(),
                                         pattern.rescaling.format));
}

std::optional<Compute> absOfSource(const Pattern& pattern, TensorId source)
{
    if (!hasScaledAbs(pattern) || pattern.narrowOperand(0)->tensor != source) {
        return std::nullopt;
    }
    return rescalingSpecOf(pattern).kernel(pattern.narrowOperand(0)->format, pattern.rescaling.format);
}

void lowerWideAbs(NetworkBuilder& builder, const Pattern& pattern)
{
    const Words value = wordsOfOperands(builder, pattern).front();
    builder.define(pattern.result, pattern.types().writes(KernelKind::Abs, ElementType::Int32, ElementType::Int32)
                                       ? apply(builder, KernelSpec(KernelKind::Abs), value.array(), plainInt32)
                                       : value.atLeast(value.negated()).array());
}

void lowerNegation(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0], pattern.integer(1));
    builder.define(pattern.result, apply(builder, KernelSpec(KernelKind::Sub), scalar(builder, 0, input.format.raw()),
                                         input, {input.format.type, pattern.integer(2)}));
}

std::optional<Compute> negationOfSource(const Pattern& pattern, TensorId source)
{
    if (pattern.node.inputs[0] != source) {
        return std::nullopt;
    }
    Compute kernel = KernelSpec(KernelKind::Sub)
                         .kernel({ElementType::Int8, pattern.integer(1)}, {ElementType::Int8, pattern.integer(2)});
    kernel.arithmetic.reversesOperands = true;
    kernel.arithmetic.scalar = 0;
    kernel.inputs.push_back({.type = ElementType::Int8});
    return kernel;
}

} // namespace

std::vector<OperatorRule> arithmeticRules()
{
    const Form inWords{"In 32 bits, with a kernel to widen each operand that needs it.", {}, lowerInWords};
    return {
        {.ops = {Op::Add, Op::Sub},
         .rescalingForms = 2,
         .forms = {{.description = "One kernel with the RESCALEs before and after it, for operands of one narrow type.",
                    .lower = lowerSingleKernel,
                    .needs = hasSymmetricOperands,
                    .appliesTo = isSingleKernel},
                   {.description = "One kernel with the RESCALEs before and after it, if both operands are multiplied "
                                   "by the same power of two, or one by 2^19 in int8 or 2^14 in int16.",
                    .lower = lowerSingleKernel,
                    .needs = std::not_fn(hasSymmetricOperands),
                    .appliesTo = isSingleKernel},
                   inWords},
         .kernel = kernelOnSource},
        {.ops = {Op::Mul},
         .rescalingForms = 1,
         .forms = {{.description =
                        "One kernel with the RESCALE after it, for operands of one narrow type that are only "
                        "widened.",
                    .lower = lowerSingleKernel,
                    .appliesTo = isSingleKernel},
                   {.description = "If the product may overflow 32 bits, products of halves, which wrap as TOSA does.",
                    .lower = lowerWrappingProduct,
                    .needs = saturates,
                    .appliesTo = mayWrap},
                   inWords},
         .kernel = kernelOnSource},
        {.ops = {Op::Maximum, Op::Minimum},
         .rescalingForms = 2,
         .forms = {{.description = "One kernel with the RESCALEs before and after it, for operands of one narrow type.",
                    .lower = lowerSingleKernel,
                    .needs = hasSymmetricOperands,
                    .appliesTo = scalesAroundExtreme},
                   {.description = "From int8 to int8, a table for each operand's two RESCALEs, and one kernel.",
                    .lower = lowerExtremeOfBytes,
                    .appliesTo = comparesBytes},
                   inWords}},
        {.ops = {Op::Abs},
         .rescalingForms = 1,
         .forms = {{.description = "One kernel with the RESCALEs before and after it.",
                    .lower = lowerNarrowAbs,
                    .appliesTo = hasScaledAbs},
                   {.description = "In 32 bits.", .lower = lowerWideAbs}},
         .kernel = absOfSource},
        {.ops = {Op::Negate}, .forms = {{"A subtraction from 0.", {}, lowerNegation}}, .kernel = negationOfSource},
    };
}

} // namespace weir::lower::tosa
