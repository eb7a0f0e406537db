#include "lower/conditions.h"
#include "lower/formula.h"
#include "lower/operators/families.h"
#include "lower/scales.h"

#include <algorithm>
#include <cmath>

// The formulas are those of docs/hardware/lowering.md, section 5.
namespace weir::lower {
namespace {

using program::KernelKind;

double commonScaleOf(const Site& site)
{
    return 2.0 * std::max(site.input(0).scale(), site.input(1).scale());
}

int headroomOf(const Site& site)
{
    const bool isWide = site.input().type == DataType::Int16;
    return site.op.code == OpCode::SquaredDifference ? (isWide ? 0 : 7) : (isWide ? 15 : 20);
}

double outputFactorOf(const Site& site)
{
    const float output = site.output().scale();
    if (site.output().type == DataType::Int32) {
        return 1;
    }
    switch (site.op.code) {
    case OpCode::Neg: return site.input().scale() / output;
    case OpCode::Mul: return site.input(0).scale() * site.input(1).scale() / output;
    case OpCode::SquaredDifference:
        return commonScaleOf(site) * commonScaleOf(site) / std::ldexp(double{output}, 2 * headroomOf(site));
    default: return commonScaleOf(site) / std::ldexp(double{output}, headroomOf(site));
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
void scaleOperands(program::Arithmetic& arithmetic, const Site& site)
{
    const float left = site.input(0).scale();
    const float right = site.input(1).scale();
    if (left == right && tryEqualFactors(arithmetic, headroomOf(site))) {
        return;
    }
    const program::Scale smaller = scaleOf(std::min(left, right) / commonScaleOf(site));
    arithmetic.operandScaling = left < right ? program::OperandScaling::ScaleA : program::OperandScaling::ScaleB;
    arithmetic.scaleA = {smaller.multiplier, std::max(0, smaller.shift - headroomOf(site))};
}

Formula binaryFormula(const Site& site)
{
    const OpCode code = site.op.code;
    Formula formula(code == OpCode::Add ? KernelKind::Add : code == OpCode::Sub ? KernelKind::Sub : KernelKind::Mul);
    if (site.output().type != DataType::Int32) {
        formula.arithmetic.outputScale = scaleOf(outputFactorOf(site));
        if (code != OpCode::Mul) {
            scaleOperands(formula.arithmetic, site);
        }
    }
    return formula.clampedTo(clampOf(site.op.options.activation, site.output()));
}

/// Combines a padded operand's border with the other operand as a scalar, so the border never exists.
bool combineAroundBorder(Builder& builder, const Formula& formula, std::array<Array, 2> operands, const Array& output)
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
        for (const Run run : {Run{0, first}, Run{first, end - first}, Run{end, output.shape[last] - end}}) {
            if (run.count > 0) {
                operands[side] =
                    run.first == first ? bordered->inner : scalar(builder, bordered->fill, bordered->inner.format);
                operands[1 - side] = sliced(other, last, run);
                applyInto(builder, formula, operands[0], operands[1], sliced(output, last, run));
            }
        }
        return true;
    }
    return false;
}

bool multipliesBytes(const Site& site)
{
    return site.op.code == OpCode::Mul && bitsOf(site.input().type) == 8;
}

/// Whether the reference loses the top bits of some products, which take 17 with their sign.
bool wrapsProducts(const Site& site)
{
    return multipliesBytes(site) && reference::bitsKeptBy(reference::quantiseMultiplier(outputFactorOf(site))) < 17;
}

void lowerWrappingProduct(Builder& builder, const Site& site)
{
    const int bits = reference::bitsKeptBy(reference::quantiseMultiplier(outputFactorOf(site)));
    const Array left = widened(builder, builder.arrayOf(site.op.input(0)));
    const Array right = widened(builder, builder.arrayOf(site.op.input(1)));
    const Array product = apply(builder, Formula(KernelKind::Mul), left, right);
    const Array turns =
        apply(builder, Formula(KernelKind::Mul, {1, bits}, program::Rounding::Natural), product, scalar(builder, 1));
    const Array lost = apply(builder, Formula(KernelKind::Mul), turns, scalar(builder, std::int64_t{1} << bits));
    const Array kept = apply(builder, Formula(KernelKind::Sub), product, lost);
    // Anything but 0 saturates the output, so any large factor will do.
    scaleInto(builder, kept, {256, 0}, program::Rounding::Double,
              builder.produce(site.op.outputs[0], memoryOrderOf(kept)),
              clampOf(site.op.options.activation, site.output()));
}

Finding excessiveFactor(const Site& site)
{
    const double factor = outputFactorOf(site);
    return findingIf(!(factor < (multipliesBytes(site) ? 0x1p30 : 16384)), "Its factor is {:g}.", factor);
}

void lowerBinary(Builder& builder, const Site& site)
{
    if (wrapsProducts(site)) {
        lowerWrappingProduct(builder, site);
        return;
    }
    const Array left = builder.arrayOf(site.op.input(0));
    const Array right = builder.arrayOf(site.op.input(1));
    const Array output = builder.produce(site.op.outputs[0], resultOrder(builder, left, right));
    if (output.shape.empty() || !combineAroundBorder(builder, binaryFormula(site), {left, right}, output)) {
        applyInto(builder, binaryFormula(site), left, right, output);
    }
}

std::optional<Compute> scalarKernel(const Site& site)
{
    const bool isReversed = site.input(0).isConstant();
    const Tensor& constant = site.input(isReversed ? 0 : 1);
    if (!constant.isConstant() || wrapsProducts(site)) {
        return std::nullopt;
    }
    Compute kernel = binaryFormula(site).kernel(formatOf(site.input(isReversed ? 1 : 0)), formatOf(site.output()));
    kernel.arithmetic.reversesOperands = isReversed;
    kernel.arithmetic.scalar = static_cast<int>(integersOf(*constant.data, constant.type, 1).front());
    kernel.secondInput = {.type = formatOf(constant).type, .zeroPoint = constant.zeroPoint()};
    return kernel;
}

void lowerExtremum(Builder& builder, const Site& site)
{
    const Array left = builder.arrayOf(site.op.input(0)).raw();
    const Array right = builder.arrayOf(site.op.input(1)).raw();
    const Formula formula(site.op.code == OpCode::Maximum ? KernelKind::Max : KernelKind::Min);
    builder.define(site.op.outputs[0], apply(builder, formula, left, right, left.format));
}

void lowerSquaredDifference(Builder& builder, const Site& site)
{
    const auto scaled = [&](std::size_t position) {
        const Array wide = widened(builder, builder.arrayOf(site.op.input(position)), 1U << headroomOf(site));
        return scaledCopy(builder, wide, scaleOf(site.input(position).scale() / commonScaleOf(site)));
    };
    const Array left = scaled(0);
    const Array difference = apply(builder, Formula(KernelKind::Sub), left, scaled(1));
    const Array square = apply(builder, Formula(KernelKind::Mul), difference, difference);
    scaleInto(builder, square, scaleOf(outputFactorOf(site)), program::Rounding::Double,
              builder.produce(site.op.outputs[0], memoryOrderOf(square)));
}

void lowerNegation(Builder& builder, const Site& site)
{
    const Array input = builder.arrayOf(site.op.input(0));
    const bool isPlain = site.output().type == DataType::Int32;
    const Formula formula(KernelKind::Mul, isPlain ? program::Scale{} : scaleOf(outputFactorOf(site)));
    builder.define(site.op.outputs[0], apply(builder, formula, input, scalar(builder, -1, input.format), input.format));
}

} // namespace

std::vector<Rule> elementwiseRules()
{
    using enum DataType;
    return {
        {{OpCode::Add, OpCode::Sub, OpCode::Mul},
         "One elementwise kernel, with any broadcasting. int32 saturates where the reference would wrap. An 8-bit MUL "
         "that rescales by 32,768 or more takes seven, to overflow just as the reference does.",
         {sharedType({Int8, UInt8, Int16, Int32}, {0, 1}),
          singleScales({0, 1}),
          clampingActivation(),
          {"It must not rescale by 16,384 or more; an 8-bit MUL, by 2^30.",
           "Calibrate the quantisation again: the output's range is tiny.", excessiveFactor}},
         lowerBinary,
         true,
         scalarKernel},
        {{OpCode::Maximum, OpCode::Minimum},
         "One elementwise kernel on the stored values.",
         {sharedType(quantisedTypes(), {0, 1})},
         lowerExtremum,
         true},
        {{OpCode::SquaredDifference},
         "Seven kernels, in 32 bits.",
         {sharedType(quantisedTypes(), {0, 1}), singleScales({0, 1}), moderateFactor(outputFactorOf)},
         lowerSquaredDifference,
         true},
        {{OpCode::Neg},
         "A multiplication by -1.",
         {sharedType({Int16, Int32}), singleScales(), moderateFactor(outputFactorOf)},
         lowerNegation,
         true},
    };
}

} // namespace weir::lower
