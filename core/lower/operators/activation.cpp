#include "lower/conditions.h"
#include "lower/formula.h"
#include "lower/operators/families.h"
#include "lower/scales.h"
#include "lower/tables.h"
#include "reference/interpreter.h"

#include <cmath>

// With 8-bit data nearly all of these become tables, so most of what follows is for int16.
namespace weir::lower {
namespace {

using program::KernelKind;

double rescaleFactorOf(const Site& site)
{
    const float input = site.input().scale();
    return site.op.code == OpCode::Quantize ? double{input} / site.output().scale() : input / site.output().scale();
}

Formula rescalingFormula(const Site& site)
{
    const Formula formula = rescale(scaleOf(rescaleFactorOf(site)));
    return site.op.code == OpCode::Quantize
               ? formula
               : formula.clampedTo(reference::activationRange(reference::realRangeOf(site.op.code), site.output()));
}

std::optional<Compute> rescalingKernel(const Site& site)
{
    return rescalingFormula(site).kernel(formatOf(site.input()), formatOf(site.output()));
}

void applyUnary(Builder& builder, const Site& site, const Formula& formula)
{
    const Array input = builder.arrayOf(site.op.input(0));
    applyInto(builder, formula, input, builder.produce(site.op.outputs[0], memoryOrderOf(input)));
}

void lowerRescale(Builder& builder, const Site& site)
{
    const Array input = builder.arrayOf(site.op.input(0));
    const Array output = builder.produce(site.op.outputs[0], memoryOrderOf(input));
    const program::Scale scale = scaleOf(rescaleFactorOf(site));
    const DataType from = site.input().type;
    const DataType to = site.output().type;
    if (from == to && site.input().quantisation == site.output().quantisation) {
        builder.move(input, output).kernel = rescalingKernel(site);
    } else if (from == to || (from != DataType::Int32 && to == DataType::Int8) ||
               (from == DataType::Int8 && to != DataType::Int16)) {
        applyInto(builder, rescalingFormula(site), input, output);
    } else if (bitsOf(from) == 8 && scale.shift <= 31) {
        applyWeight(builder, input, 1, {0, scale}, output);
    } else {
        // No known stream has a pool between these types.
        scaleInto(builder, from == DataType::Int32 ? input : widened(builder, input), scale, program::Rounding::Double,
                  output);
    }
}

Finding unusableRescale(const Site& site)
{
    for (const Tensor* tensor : {&site.input(), &site.output()}) {
        const bool isWide = tensor->type == DataType::Int32;
        if (bitsOf(tensor->type) > 32 || tensor->type == DataType::UInt16 || tensor->type == DataType::UInt32 ||
            tensor->type == DataType::Bool ||
            (isWide && (tensor->quantisation.scales.size() != 1 || tensor->zeroPoint() != 0))) {
            return fmt::format("It turns {} into {}.", nameOf(site.input().type), nameOf(site.output().type));
        }
    }
    return findingIf(site.input().type == DataType::Int32 && site.output().type == DataType::Int32, "Both are int32.");
}

void lowerAbs(Builder& builder, const Site& site)
{
    applyUnary(builder, site, Formula(KernelKind::Abs, scaleOf(rescaleFactorOf(site))));
}

double slopeFactorOf(const Site& site)
{
    const float slope = site.op.code == OpCode::Prelu ? site.input(1).scale() : std::abs(site.op.options.alpha);
    return site.input().scale() * slope / site.output().scale();
}

/// Scales the two signs apart and adds the halves, one of which is always the zero point.
void combineSigns(Builder& builder, const Site& site, const Array& slope)
{
    const Format format = formatOf(site.output());
    const Array input = builder.arrayOf(site.op.input(0));
    const Array zero = scalar(builder, input.format.zeroPoint, input.format);
    const Array below = apply(builder, Formula(KernelKind::Min), input, zero, input.format);
    const Array left = apply(builder, Formula(KernelKind::Mul, scaleOf(slopeFactorOf(site))), below, slope, format);
    const Formula above =
        rescale(scaleOf(rescaleFactorOf(site))).clampedTo({format.zeroPoint, limitsOf(format.type).highest});
    const Array right = apply(builder, above, input, format);
    builder.define(site.op.outputs[0], apply(builder, Formula(KernelKind::Add), left, right, format));
}

void lowerLeakyRelu(Builder& builder, const Site& site)
{
    if (site.input().scale() == site.output().scale() && site.op.options.alpha > 0) {
        applyUnary(builder, site, Formula(KernelKind::LeakyRelu, scaleOf(slopeFactorOf(site))));
    } else {
        combineSigns(builder, site, scalar(builder, site.op.options.alpha < 0 ? -1 : 1, plainInt16));
    }
}

/// Whether the larger of the two scaled branches is always the right one, as it is for slopes of at most 1.
bool takesLargerBranch(const Site& site)
{
    if (!site.input(1).isConstant() || site.input().type == DataType::Int16) {
        return false;
    }
    const auto above = reference::quantiseMultiplier(rescaleFactorOf(site));
    const auto below = reference::quantiseMultiplier(slopeFactorOf(site));
    const std::vector<std::int64_t> slopes = integersOf(site.input(1));
    for (const std::int64_t slope : std::set(slopes.begin(), slopes.end())) {
        for (int value = -255; value <= 255; ++value) {
            const std::int64_t difference = reference::scaleDouble(value, above) -
                                            reference::scaleDouble(value * (slope - site.input(1).zeroPoint()), below);
            if (difference * value < 0) {
                return false;
            }
        }
    }
    return true;
}

void lowerPrelu(Builder& builder, const Site& site)
{
    const Array slope = builder.arrayOf(site.op.input(1));
    if (!takesLargerBranch(site)) {
        combineSigns(builder, site, slope);
        return;
    }
    const Format format = formatOf(site.output());
    const Array input = builder.arrayOf(site.op.input(0));
    const Array below = apply(builder, Formula(KernelKind::Mul, scaleOf(slopeFactorOf(site))), input, slope, format);
    const Array above = site.input().quantisation == site.output().quantisation
                            ? input
                            : apply(builder, rescale(scaleOf(rescaleFactorOf(site))), input, format);
    builder.define(site.op.outputs[0],
                   apply(builder, Formula(KernelKind::Max), below.raw(), above.raw(), format.raw()));
}

void lowerCurve(Builder& builder, const Site& site)
{
    const auto function =
        site.op.code == OpCode::Tanh ? program::ActivationFunction::Tanh : program::ActivationFunction::Sigmoid;
    const program::Scale scale = scaleOf(reference::curveInputMultiplier(site.input().scale()));
    applyUnary(builder, site, rescale(scale, program::Rounding::Natural).through(function));
}

reference::Knots knotsFor(const Site& site)
{
    return reference::knotsOf(site.op.code, site.input(), site.output());
}

void lowerInterpolated(Builder& builder, const Site& site)
{
    applyUnary(builder, site, rescale().through(interpolatingTable(knotsFor(site))));
}

Condition moderateSlopes()
{
    return moderateFactor([](const Site& site) { return std::max(rescaleFactorOf(site), slopeFactorOf(site)); });
}

} // namespace

std::vector<Rule> activationRules()
{
    using enum OpCode;
    const Condition wideOnly = sharedType({DataType::Int16});
    return {
        {{Quantize},
         "A rescaling copy.",
         {{"It must convert between int8, uint8, int16 and symmetric int32.", "Use one of these types.",
           unusableRescale},
          singleScales(),
          moderateFactor(rescaleFactorOf)},
         lowerRescale,
         true,
         rescalingKernel},
        {{Relu, Relu6, Relu0To1, ReluN1To1},
         "Its producer's clamp, or a rescaling copy.",
         {sharedType(quantisedTypes()), singleScales(), moderateFactor(rescaleFactorOf)},
         lowerRescale,
         true,
         rescalingKernel},
        {{Abs}, "One elementwise kernel.", {wideOnly, singleScales(), moderateFactor(rescaleFactorOf)}, lowerAbs, true},
        {{LeakyRelu},
         "One elementwise kernel if the scale stays and the slope is positive, and otherwise four.",
         {wideOnly, singleScales(), moderateSlopes()},
         lowerLeakyRelu,
         true},
        {{Prelu},
         "Two to four elementwise kernels.",
         {sharedType(quantisedTypes(), {0, 1}), singleScales({0, 1}), moderateSlopes()},
         lowerPrelu,
         true},
        {{Logistic, Tanh},
         "The hardware's own curve.",
         {wideOnly,
          singleScales(),
          {"The input's scale must be below 16/3, from where the reference overflows.",
           "Calibrate the quantisation again: the function is flat beyond 11.",
           [](const Site& site) {
               const std::int64_t factor = reference::curveInputMultiplier(site.input().scale()).mantissa;
               return findingIf(factor > 65535, "It is {:g}.", site.input().scale());
           }},
          {"The output's scale must be 1/32768.", "Quantise it with TensorFlow's converter.",
           [](const Site& site) {
               return findingIf(std::abs(site.output().scale() * 32768 - 1) > 1e-3F, "It is {:g}.",
                                site.output().scale());
           }}},
         lowerCurve,
         true},
        {{Exp, Log, Rsqrt},
         "A table of 512 straight pieces, as in the reference.",
         {wideOnly,
          singleScales(),
          {"No piece may span half of the output's range or more.", "Calibrate the quantisation again.",
           [](const Site& site) { return findingIf(!hasGentleSlopes(knotsFor(site)), "One does."); }}},
         lowerInterpolated,
         true},
        {{Cast, Ceil, Cos, Dequantize, Div, Elu, Floor, Gelu, HardSwish, LogicalNot, Pow, Round, Sign, Sin, Sqrt,
          Square},
         "",
         {},
         nullptr,
         true},
    };
}

} // namespace weir::lower
