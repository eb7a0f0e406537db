#include "lower/kernels/elementwise.h"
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
            scaleOperands(spec.arithmetic, context);
        }
    }
    return spec.clampedTo(clampOf(context.op.options.activation, context.output()));
}

/// Combines a padded operand's border with the other operand as a scalar, so the border never exists.
bool combineAroundBorder(TensorBuilder& builder, const KernelSpec& spec, std::array<Array, 2> operands,
                         const Array& output)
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
        for (const Slice slice : {Slice{0, first}, Slice{first, end - first}, Slice{end, output.shape[last] - end}}) {
            if (slice.count > 0) {
                operands[side] =
                    slice.first == first ? bordered->inner : scalar(builder, bordered->fill, bordered->inner.format);
                operands[1 - side] = sliced(other, last, slice);
                applyInto(builder, spec, operands[0], operands[1], sliced(output, last, slice));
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
    return multipliesBytes(context) &&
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

void lowerBinary(TensorBuilder& builder, const OperatorContext& context)
{
    const Array left = builder.arrayOf(context.op.input(0));
    const Array right = builder.arrayOf(context.op.input(1));
    const Array output = builder.produce(context.op.outputs[0], resultOrder(builder, left, right));
    if (output.shape.empty() || !combineAroundBorder(builder, binarySpec(context), {left, right}, output)) {
        applyInto(builder, binarySpec(context), left, right, output);
    }
}

std::optional<Compute> scalarKernel(const OperatorContext& context)
{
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
                         "Calibrate the quantisation again: the output's range is tiny.", excessiveFactor}},
         .forms =
             {{.description =
                   "One elementwise kernel, with any broadcasting. int32 saturates where the reference would wrap.",
               .lower = lowerBinary,
               .appliesTo = std::not_fn(wrapsProducts)},
              {.description =
                   "An 8-bit MUL that rescales by 32,768 or more takes seven, to overflow just as the reference does.",
               .lower = lowerWrappingProduct,
               .appliesTo = wrapsProducts}},
         .isPointwise = true,
         .kernel = scalarKernel},
        {.codes = {OpCode::Maximum, OpCode::Minimum},
         .forms = {{"One elementwise kernel on the stored values.",
                    {sharedType(quantisedTypes(), {0, 1})},
                    lowerExtremum}},
         .isPointwise = true},
        {.codes = {OpCode::SquaredDifference},
         .forms = {{"Seven kernels, in 32 bits.",
                    {sharedType(quantisedTypes(), {0, 1}), singleScales({0, 1}), moderateFactor(outputFactorOf)},
                    lowerSquaredDifference}},
         .isPointwise = true},
        {.codes = {OpCode::Neg},
         .forms = {{"A multiplication by -1.",
                    {sharedType({Int16, Int32}), singleScales(), moderateFactor(outputFactorOf)},
                    lowerNegation}},
         .isPointwise = true},
    };
}

} // namespace weir::lower::tflite
