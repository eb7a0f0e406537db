#include "lower/kernels/elementwise.h"
#include "lower/kernels/tiles.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

#include <algorithm>
#include <cmath>

// The equations are those of docs/hardware/lowering.md, section 5.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;

double commonScaleOf(const OperatorContext& context)
{
    return 2.0 * std::max(context.input(0).scale(), context.input(1).scale());
}

int headroomOf(const OperatorContext& context)
{
    const bool isWide = context.input().type == DataType::Int16;
    return context.op.code == OpCode::SquaredDifference ? (isWide ? 0 : 7) : (isWide ? 15 : 20);
}

double outputFactorOf(const OperatorContext& context)
{
    const float output = context.output().scale();
    if (context.output().type == DataType::Int32) {
        return 1;
    }
    switch (context.op.code) {
    case OpCode::Neg: return context.input().scale() / output;
    case OpCode::Mul: return context.input(0).scale() * context.input(1).scale() / output;
    case OpCode::SquaredDifference:
        return commonScaleOf(context) * commonScaleOf(context) / std::ldexp(double{output}, 2 * headroomOf(context));
    default: return commonScaleOf(context) / std::ldexp(double{output}, headroomOf(context));
    }
}

/// Operands of one scale can take 16-bit factors, at two thirds of the time. For 8-bit data the factors are smaller
/// than the reference's, which moves the rounding, so every sum is tried.
bool tryEqualFactors(program::Arithmetic& arithmetic, int headroom)
{
    constexpr int factorBits = 14;
    const program::Scale scale = arithmetic.outputScale;
    const int shift = scale.shift - (headroom - 1 - factorBits);
    for (std::int64_t sum = -510; sum <= 510; ++sum) {
        if (shift < 0 || reference::scaleDouble(sum << factorBits, {scale.multiplier, shift}) !=
                             reference::scaleDouble(sum << (headroom - 1), {scale.multiplier, scale.shift})) {
            return false;
        }
    }
    arithmetic.scaleA = arithmetic.scaleB = {1U << factorBits, 0};
    arithmetic.outputScale.shift = shift;
    return true;
}

/// The reference shifts each operand left before it scales it, which an offset to the rounding stands for.
void scaleBothOperands(program::Arithmetic& arithmetic, const OperatorContext& context)
{
    const double common = commonScaleOf(context);
    setOperandScales(arithmetic, context.input(0).scale() / common, context.input(1).scale() / common,
                     headroomOf(context));
}

/// The hardware halves the operand with the larger scale by itself, and scales the other.
void scaleOperands(program::Arithmetic& arithmetic, const OperatorContext& context)
{
    const float left = context.input(0).scale();
    const float right = context.input(1).scale();
    if (left == right && tryEqualFactors(arithmetic, headroomOf(context))) {
        return;
    }
    const program::Scale smaller = scaleOf(std::min(left, right) / commonScaleOf(context));
    arithmetic.operandScaling = left < right ? program::OperandScaling::ScaleA : program::OperandScaling::ScaleB;
    arithmetic.scaleA = {smaller.multiplier, std::max(0, smaller.shift - headroomOf(context))};
}

KernelSpec binarySpec(const OperatorContext& context)
{
    const OpCode code = context.op.code;
    KernelSpec spec(code == OpCode::Add ? KernelKind::Add : code == OpCode::Sub ? KernelKind::Sub : KernelKind::Mul);
    if (context.output().type != DataType::Int32) {
        spec.arithmetic.outputScale = scaleOf(outputFactorOf(context));
        if (code != OpCode::Mul) {
            (context.capabilities().hasSymmetricOperands ? scaleBothOperands : scaleOperands)(spec.arithmetic, context);
        }
    }
    return spec.clampedTo(clampOf(context.op.options.activation, context.output()));
}

/// A copy that gives what adding 0 to an 8-bit operand does, in a third of the time, if every value rounds alike.
std::optional<KernelSpec> copyLikeAddingZero(const OperatorContext& context, const KernelSpec& spec, int position)
{
    const Tensor& input = context.input(position);
    if (context.op.code != OpCode::Add || bitsOf(input.type) != 8) {
        return std::nullopt;
    }
    const reference::Multiplier first = reference::quantiseMultiplier(input.scale() / commonScaleOf(context));
    const reference::Multiplier second = reference::quantiseMultiplier(outputFactorOf(context));
    const program::Scale whole = scaleOf(double{input.scale()} / context.output().scale());
    for (std::int64_t value = -255; value <= 255; ++value) {
        if (reference::scaleDouble(reference::scaleDouble(value << headroomOf(context), first), second) !=
            reference::scaleNatural(value, {whole.multiplier, whole.shift})) {
            return std::nullopt;
        }
    }
    KernelSpec copy = rescale(whole, program::Rounding::Natural);
    copy.clamp = spec.clamp;
    return copy;
}

/// Combines a padded operand's border with the other operand as a scalar, so the border never exists.
bool combineAroundBorder(TensorBuilder& builder, const OperatorContext& context, const KernelSpec& spec,
                         std::array<Array, 2> operands, const Array& output)
{
    const int last = output.rank() - 1;
    for (int side = 0; side < 2; ++side) {
        const auto bordered = builder.borderOf(operands[side]);
        if (!bordered || operands[0].shape != operands[1].shape || operands[0].shape != output.shape ||
            !std::equal(output.shape.begin(), output.shape.end() - 1, bordered->inner.shape.begin())) {
            continue;
        }
        builder.fuse(bordered->pad);
        const Array other = stridesOf(operands[1 - side]) ? operands[1 - side] : builder.packed(operands[1 - side]);
        const int first = bordered->before[last];
        const int end = first + bordered->inner.shape[last];
        const auto copy = bordered->fill == bordered->inner.format.zeroPoint
                              ? copyLikeAddingZero(context, spec, 1 - side)
                              : std::nullopt;
        const auto combine = [&](Slice slice, const Array& own) {
            operands[side] = own;
            operands[1 - side] = sliced(other, last, slice);
            applyInto(builder, spec, operands[0], operands[1], sliced(output, last, slice));
        };
        combine({first, end - first}, bordered->inner);
        for (const Slice slice : {Slice{0, first}, Slice{end, output.shape[last] - end}}) {
            if (slice.count > 0 && copy) {
                applyInto(builder, *copy, sliced(other, last, slice), sliced(output, last, slice));
            } else if (slice.count > 0) {
                combine(slice, scalar(builder, bordered->fill, bordered->inner.format));
            }
        }
        return true;
    }
    return false;
}

bool multipliesBytes(const OperatorContext& context)
{
    return context.op.code == OpCode::Mul && bitsOf(context.input().type) == 8;
}

/// Whether the reference loses the top bits of some products, which take 17 with their sign.
bool wrapsProducts(const OperatorContext& context)
{
    // A factor that underflows has no shift either, and loses nothing.
    return multipliesBytes(context) && outputFactorOf(context) >= 1 &&
           reference::bitsKeptBy(reference::quantiseMultiplier(outputFactorOf(context))) < 17;
}

void lowerWrappingProduct(TensorBuilder& builder, const OperatorContext& context)
{
    const int bits = reference::bitsKeptBy(reference::quantiseMultiplier(outputFactorOf(context)));
    const Array left = widened(builder, builder.arrayOf(context.op.input(0)));
    const Array right = widened(builder, builder.arrayOf(context.op.input(1)));
    const Array product = apply(builder, KernelSpec(KernelKind::Mul), left, right);
    const Array turns =
        apply(builder, KernelSpec(KernelKind::Mul, {1, bits}, program::Rounding::Natural), product, scalar(builder, 1));
    const Array lost = apply(builder, KernelSpec(KernelKind::Mul), turns, scalar(builder, std::int64_t{1} << bits));
    const Array kept = apply(builder, KernelSpec(KernelKind::Sub), product, lost);
    // Anything but 0 saturates the output, so any large factor will do.
    scaleInto(builder, kept, {256, 0}, program::Rounding::Double,
              builder.produce(context.op.outputs[0], memoryOrderOf(kept)),
              clampOf(context.op.options.activation, context.output()));
}

Finding excessiveFactor(const OperatorContext& context)
{
    const double factor = outputFactorOf(context);
    return findingIf(!(factor < (multipliesBytes(context) ? 0x1p30 : 16384)), "Its factor is {:g}.", factor);
}

double largestResult(const OperatorContext& context)
{
    const double reach = reachOf(context.input());
    const double sum = std::ldexp(reach, headroomOf(context));
    if (context.output().type == DataType::Int32 || wrapsProducts(context)) {
        return 0;
    }
    const OpCode code = context.op.code;
    return outputFactorOf(context) * (code == OpCode::Mul                 ? reach * reach
                                      : code == OpCode::SquaredDifference ? sum * sum
                                                                          : sum);
}

void lowerBinary(TensorBuilder& builder, const OperatorContext& context)
{
    const Array left = builder.arrayOf(context.op.input(0));
    const Array right = builder.arrayOf(context.op.input(1));
    const Array output = builder.produce(context.op.outputs[0], resultOrder(builder, left, right));
    const KernelSpec spec = binarySpec(context);
    if (output.shape.empty() || !combineAroundBorder(builder, context, spec, {left, right}, output)) {
        applyInto(builder, spec, left, right, output);
        noteTilesOfBinary(builder, spec, {left, right}, output);
    }
}

std::optional<Compute> kernelOfOneOperand(const OperatorContext& context)
{
    if (context.op.code == OpCode::Mul && context.op.input(0) == context.op.input(1) && !wrapsProducts(context)) {
        Compute square = binarySpec(context).kernel(formatOf(context.input()), formatOf(context.output()));
        square.inputs.push_back(square.input());
        return square;
    }
    const bool isReversed = context.input(0).isConstant();
    const Tensor& constant = context.input(isReversed ? 0 : 1);
    if (!constant.isConstant() || wrapsProducts(context)) {
        return std::nullopt;
    }
    Compute kernel =
        binarySpec(context).kernel(formatOf(context.input(isReversed ? 1 : 0)), formatOf(context.output()));
    kernel.arithmetic.reversesOperands = isReversed;
    kernel.arithmetic.scalar = static_cast<int>(integersOf(*constant.data, constant.type, 1).front());
    kernel.inputs.push_back({.type = formatOf(constant).type, .zeroPoint = constant.zeroPoint()});
    return kernel;
}

void lowerExtremum(TensorBuilder& builder, const OperatorContext& context)
{
    const Array left = builder.arrayOf(context.op.input(0)).raw();
    const Array right = builder.arrayOf(context.op.input(1)).raw();
    const KernelSpec spec(context.op.code == OpCode::Maximum ? KernelKind::Max : KernelKind::Min);
    builder.define(context.op.outputs[0], apply(builder, spec, left, right, left.format));
}

bool hasInt8Inputs(const OperatorContext& context)
{
    return context.input().type == DataType::Int8;
}

/// Each scaled operand is at most 255 * 64 in size, so their difference fits 16 bits.
void lowerNarrowSquaredDifference(TensorBuilder& builder, const OperatorContext& context)
{
    const auto scaled = [&](std::size_t position) {
        const Array input = builder.arrayOf(context.op.input(position));
        const program::Scale scale = scaleOf(context.input(position).scale() / commonScaleOf(context));
        // Beyond a shift of 31 the rounding is double, and moving the headroom into the shift would change it.
        if (scale.shift == 31) {
            return apply(builder, rescale({scale.multiplier, scale.shift - headroomOf(context)}), input, plainInt16);
        }
        const Array raised = apply(builder, rescale({1U << headroomOf(context), 0}), input, plainInt16);
        return apply(builder, rescale(scale), raised, plainInt16);
    };
    const Array left = scaled(0);
    const Array difference = apply(builder, KernelSpec(KernelKind::Sub), left, scaled(1), plainInt16);
    applyInto(builder, KernelSpec(KernelKind::Mul, scaleOf(outputFactorOf(context))), difference, difference,
              builder.produce(context.op.outputs[0], memoryOrderOf(difference)));
}

bool scalesBytesAsItSubtracts(const OperatorContext& context)
{
    return bitsOf(context.input().type) == 8 && !context.settings.avoids(Behaviour::InferredRoundingOffset) &&
           !context.settings.avoids(Behaviour::InferredTypes);
}

void lowerScaledSquaredDifference(TensorBuilder& builder, const OperatorContext& context)
{
    KernelSpec subtraction(KernelKind::Sub);
    scaleBothOperands(subtraction.arithmetic, context);
    const Array left = builder.arrayOf(context.op.input(0));
    const Array difference = apply(builder, subtraction, left, builder.arrayOf(context.op.input(1)), plainInt16);
    applyInto(builder, KernelSpec(KernelKind::Mul, scaleOf(outputFactorOf(context))), difference, difference,
              builder.produce(context.op.outputs[0], memoryOrderOf(difference)));
}

void lowerSquaredDifference(TensorBuilder& builder, const OperatorContext& context)
{
    const auto scaled = [&](std::size_t position) {
        const Array wide = widened(builder, builder.arrayOf(context.op.input(position)), 1U << headroomOf(context));
        return scaledCopy(builder, wide, scaleOf(context.input(position).scale() / commonScaleOf(context)));
    };
    const Array left = scaled(0);
    const Array difference = apply(builder, KernelSpec(KernelKind::Sub), left, scaled(1));
    const Array square = apply(builder, KernelSpec(KernelKind::Mul), difference, difference);
    scaleInto(builder, square, scaleOf(outputFactorOf(context)), program::Rounding::Double,
              builder.produce(context.op.outputs[0], memoryOrderOf(square)));
}

void lowerNegation(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    const bool isPlain = context.output().type == DataType::Int32;
    const KernelSpec spec(KernelKind::Mul, isPlain ? program::Scale{} : scaleOf(outputFactorOf(context)));
    builder.define(context.op.outputs[0], apply(builder, spec, input, scalar(builder, -1, input.format), input.format));
}

} // namespace

std::vector<OperatorRule> elementwiseRules()
{
    using enum DataType;
    return {
        {.codes = {OpCode::Add, OpCode::Sub, OpCode::Mul},
         .conditions = {sharedType({Int8, UInt8, Int16, Int32}, {0, 1}),
                        singleScales({0, 1}),
                        clampingActivation(),
                        {"It must not rescale by 16,384 or more; an 8-bit MUL, by 2^30.",
                         "Calibrate the quantisation again: the output's range is tiny.", excessiveFactor},
                        staysWithinInt32(largestResult)},
         .forms =
             {{.description = "One elementwise kernel, with any broadcasting. Where the reference's int32 would wrap, "
                              "a U55's or U65's saturates.",
               .lower = lowerBinary,
               .appliesTo = std::not_fn(wrapsProducts)},
              {.description =
                   "An 8-bit MUL that rescales by 32,768 or more takes seven, to overflow just as the reference does.",
               .lower = lowerWrappingProduct,
               .appliesTo = wrapsProducts}},
         .isPointwise = true,
         .kernel = kernelOfOneOperand},
        {.codes = {OpCode::Maximum, OpCode::Minimum},
         .forms = {{"For int32, one elementwise kernel.",
                    {sharedType({Int32}, {0, 1})},
                    lowerExtremum,
                    hasInt32Kernels,
                    hasInt32Input},
                   {"One elementwise kernel on the stored values.",
                    {sharedType(quantisedTypes(), {0, 1})},
                    lowerExtremum}},
         .isPointwise = true},
        {.codes = {OpCode::SquaredDifference},
         .conditions = {sharedType(quantisedTypes(), {0, 1}), singleScales({0, 1}), moderateFactor(outputFactorOf),
                        staysWithinInt32(largestResult)},
         .forms = {{.description = "For 8-bit data, unless `--conservative`, a subtraction that scales both operands, "
                                   "and a multiplication.",
                    .lower = lowerScaledSquaredDifference,
                    .needs = hasSymmetricOperands,
                    .appliesTo = scalesBytesAsItSubtracts},
                   {.description = "For int8, four or five kernels, in 16 bits.",
                    .lower = lowerNarrowSquaredDifference,
                    .appliesTo = hasInt8Inputs},
                   {.description = "Seven kernels, in 32 bits.", .lower = lowerSquaredDifference}},
         .isPointwise = true},
        {.codes = {OpCode::Neg},
         .forms = {{"A multiplication by -1.",
                    {sharedType({Int16, Int32}), singleScales(), moderateFactor(outputFactorOf)},
                    lowerNegation}},
         .isPointwise = true},
    };
}

} // namespace weir::lower::tflite
