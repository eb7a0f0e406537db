#include "lower/kernels/elementwise.h"
#include "lower/kernels/tables.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/curves.h"
#include "lower/tflite/operators/rule_groups.h"
#include "reference/curves.h"

#include <cmath>

// With 8-bit data nearly all of these become tables, so most of what follows is for int16.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;

double rescaleFactorOf(const OperatorContext& context)
{
    const float input = context.input().scale();
    return context.op.code == OpCode::Quantize ? double{input} / context.output().scale()
                                               : input / context.output().scale();
}

KernelSpec rescalingSpec(const OperatorContext& context)
{
    const KernelSpec spec = rescale(scaleOf(rescaleFactorOf(context)));
    return context.op.code == OpCode::Quantize
               ? spec
               : spec.clampedTo(reference::activationRange(reference::realRangeOf(context.op.code), context.output()));
}

std::optional<Compute> rescalingKernel(const OperatorContext& context)
{
    return rescalingSpec(context).kernel(formatOf(context.input()), formatOf(context.output()));
}

void applyUnary(TensorBuilder& builder, const OperatorContext& context, const KernelSpec& spec)
{
    const Array input = builder.arrayOf(context.op.input(0));
    applyInto(builder, spec, input, builder.produce(context.op.outputs[0], memoryOrderOf(input)));
}

bool keepsQuantisation(const OperatorContext& context)
{
    return context.input().type == context.output().type &&
           context.input().quantisation == context.output().quantisation;
}

void lowerAsClamp(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    builder.move(input, builder.produce(context.op.outputs[0], memoryOrderOf(input))).kernel = rescalingKernel(context);
}

/// Whether known streams have a pool between its types.
bool suitsRescalingCopy(const OperatorContext& context)
{
    const DataType from = context.input().type;
    const DataType to = context.output().type;
    return from == to || (from != DataType::Int32 && to == DataType::Int8) ||
           (from == DataType::Int8 && to != DataType::Int16);
}

void lowerAsRescalingCopy(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    // With its own pixels, it can write into a concatenation of channels.
    if (input.rank() > 1 && input.shape.back() < program::brickDepth && builder.takes(Alternative::AsStated, input)) {
        const Array output = builder.produce(context.op.outputs[0]);
        applyPerPixel(builder, rescalingSpec(context).kernel(input.format, output.format), input, output);
    } else {
        applyUnary(builder, context, rescalingSpec(context));
    }
}

/// Up to a shift of 31, rounding once is the same as rounding twice.
bool widensBytes(const OperatorContext& context)
{
    return bitsOf(context.input().type) == 8 && scaleOf(rescaleFactorOf(context)).shift <= 31;
}

void lowerAsDepthwise(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    applyWeight(builder, input, 1, {0, scaleOf(rescaleFactorOf(context))},
                builder.produce(context.op.outputs[0], memoryOrderOf(input)));
}

void lowerAsWideProduct(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    const Array output = builder.produce(context.op.outputs[0], memoryOrderOf(input));
    if (hasInt32Input(context) && rescaleFactorOf(context) > 1 && !context.capabilities().saturates) {
        // The product could wrap. Whatever is beyond int16 saturates the output anyway.
        applyInto(builder, rescalingSpec(context), scaledCopy(builder, input, {}, plainInt16), output);
        return;
    }
    scaleInto(builder, context.input().type == DataType::Int32 ? input : widened(builder, input),
              scaleOf(rescaleFactorOf(context)), program::Rounding::Double, output);
}

Finding unusableRescale(const OperatorContext& context)
{
    for (const Tensor* tensor : {&context.input(), &context.output()}) {
        const bool isWide = tensor->type == DataType::Int32;
        if (bitsOf(tensor->type) > 32 || tensor->type == DataType::UInt16 || tensor->type == DataType::UInt32 ||
            tensor->type == DataType::Bool ||
            (isWide && (tensor->quantisation.scales.size() != 1 || tensor->zeroPoint() != 0))) {
            return fmt::format("It turns {} into {}.", nameOf(context.input().type), nameOf(context.output().type));
        }
    }
    return findingIf(context.input().type == DataType::Int32 && context.output().type == DataType::Int32,
                     "Both are int32.");
}

KernelSpec absSpec(const OperatorContext& context)
{
    return KernelSpec(KernelKind::Abs, scaleOf(rescaleFactorOf(context)));
}

void lowerAbs(TensorBuilder& builder, const OperatorContext& context)
{
    applyUnary(builder, context, absSpec(context));
}

void lowerPlainAbs(TensorBuilder& builder, const OperatorContext& context)
{
    applyUnary(builder, context, KernelSpec(KernelKind::Abs));
}

std::optional<Compute> absKernel(const OperatorContext& context)
{
    return absSpec(context).kernel(formatOf(context.input()), formatOf(context.output()));
}

double slopeFactorOf(const OperatorContext& context)
{
    const float slope =
        context.op.code == OpCode::Prelu ? context.input(1).scale() : std::abs(context.op.options.alpha);
    return context.input().scale() * slope / context.output().scale();
}

/// Scales the two signs apart and adds the halves, one of which is always the zero point.
void combineSigns(TensorBuilder& builder, const OperatorContext& context, const Array& slope)
{
    const ElementFormat format = formatOf(context.output());
    const Array input = builder.arrayOf(context.op.input(0));
    const Array zero = scalar(builder, input.format.zeroPoint, input.format);
    const Array below = apply(builder, KernelSpec(KernelKind::Min), input, zero, input.format);
    const Array left =
        apply(builder, KernelSpec(KernelKind::Mul, scaleOf(slopeFactorOf(context))), below, slope, format);
    const KernelSpec above =
        rescale(scaleOf(rescaleFactorOf(context))).clampedTo({format.zeroPoint, limitsOf(format.type).highest});
    const Array right = apply(builder, above, input, format);
    builder.define(context.op.outputs[0], apply(builder, KernelSpec(KernelKind::Add), left, right, format));
}

bool scalesOnlyBelowZero(const OperatorContext& context)
{
    return context.input().scale() == context.output().scale() && context.op.options.alpha > 0;
}

void lowerLeakyRelu(TensorBuilder& builder, const OperatorContext& context)
{
    applyUnary(builder, context, KernelSpec(KernelKind::LeakyRelu, scaleOf(slopeFactorOf(context))));
}

void lowerLeakyReluWithTwoScales(TensorBuilder& builder, const OperatorContext& context)
{
    KernelSpec spec(KernelKind::LeakyRelu);
    setOperandScales(spec.arithmetic, rescaleFactorOf(context), slopeFactorOf(context), 0);
    applyUnary(builder, context, spec);
}

void lowerLeakyReluBySigns(TensorBuilder& builder, const OperatorContext& context)
{
    combineSigns(builder, context, scalar(builder, context.op.options.alpha < 0 ? -1 : 1, plainInt16));
}

/// Whether the larger of the two branches is always the right one. Rounding can swap them next to 0.
bool leaksBelowItsInput(const OperatorContext& context)
{
    const float slope = context.op.options.alpha;
    const auto above = reference::quantiseMultiplier(rescaleFactorOf(context));
    const auto below = reference::quantiseMultiplier(slopeFactorOf(context));
    // Further out, the branches are two steps apart before they are rounded.
    const double reach = slope > 0 && slope < 1 ? std::min(2 / (rescaleFactorOf(context) * (1 - slope)), 32768.0) : -1;
    for (auto value = -static_cast<std::int64_t>(reach); value <= static_cast<std::int64_t>(reach); ++value) {
        if ((reference::scaleDouble(value, above) - reference::scaleDouble(value, below)) * value < 0) {
            return false;
        }
    }
    return reach >= 0;
}

void lowerLeakyReluAsMaximum(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    const Array below = apply(builder, rescale(scaleOf(slopeFactorOf(context))), input, plainInt16);
    const Array above = apply(builder, rescale(scaleOf(rescaleFactorOf(context))), input, plainInt16);
    builder.define(context.op.outputs[0], apply(builder, KernelSpec(KernelKind::Max), below, above, plainInt16));
}

/// Whether the larger of the two scaled branches is always the right one, as it is for slopes of at most 1.
bool takesLargerBranch(const OperatorContext& context)
{
    if (!context.input(1).isConstant() || context.input().type == DataType::Int16) {
        return false;
    }
    const auto above = reference::quantiseMultiplier(rescaleFactorOf(context));
    const auto below = reference::quantiseMultiplier(slopeFactorOf(context));
    const std::vector<std::int64_t> slopes = integersOf(context.input(1));
    for (const std::int64_t slope : std::set(slopes.begin(), slopes.end())) {
        for (int value = -255; value <= 255; ++value) {
            const std::int64_t difference =
                reference::scaleDouble(value, above) -
                reference::scaleDouble(value * (slope - context.input(1).zeroPoint()), below);
            if (difference * value < 0) {
                return false;
            }
        }
    }
    return true;
}

void lowerPreluBySigns(TensorBuilder& builder, const OperatorContext& context)
{
    combineSigns(builder, context, builder.arrayOf(context.op.input(1)));
}

void lowerPreluAsMaximum(TensorBuilder& builder, const OperatorContext& context)
{
    const Array slope = builder.arrayOf(context.op.input(1));
    const ElementFormat format = formatOf(context.output());
    const Array input = builder.arrayOf(context.op.input(0));
    const Array below =
        apply(builder, KernelSpec(KernelKind::Mul, scaleOf(slopeFactorOf(context))), input, slope, format);
    Array above = input;
    if (context.input().quantisation != context.output().quantisation) {
        const program::Scale scale = scaleOf(rescaleFactorOf(context));
        above = builder.takes(Alternative::ElementwiseRescale, input)
                    ? apply(builder, KernelSpec(KernelKind::Mul, scale), input, scalar(builder, 1, {input.format.type}),
                            format)
                    : apply(builder, rescale(scale), input, format);
    }
    builder.define(context.op.outputs[0],
                   apply(builder, KernelSpec(KernelKind::Max), below.raw(), above.raw(), format.raw()));
}

void lowerCurve(TensorBuilder& builder, const OperatorContext& context)
{
    const auto function =
        context.op.code == OpCode::Tanh ? program::ActivationFunction::Tanh : program::ActivationFunction::Sigmoid;
    const program::Scale scale = scaleOf(reference::curveInputMultiplier(context.input().scale()));
    applyUnary(builder, context,
               withCurve(context.capabilities(), rescale(scale, program::Rounding::Natural), function));
}

reference::Knots knotsFor(const OperatorContext& context)
{
    return reference::knotsOf(context.op.code, context.input(), context.output());
}

void lowerInterpolated(TensorBuilder& builder, const OperatorContext& context)
{
    applyUnary(builder, context, rescale().withTable(interpolatingTable(knotsFor(context))));
}

Condition moderateSlopes()
{
    return moderateFactor(
        [](const OperatorContext& context) { return std::max(rescaleFactorOf(context), slopeFactorOf(context)); });
}

bool hasCurveAfterCopy(const Capabilities& capabilities)
{
    return capabilities.curveKernels.contains(KernelKind::AveragePool);
}

bool hasWideTableAfterCopy(const Capabilities& capabilities)
{
    return capabilities.hasTableAfter(KernelKind::AveragePool, 2);
}

OperatorRule curveRule()
{
    using enum OpCode;
    return {.codes = {Logistic, Tanh},
            .forms = {{"The hardware's own curve, whose knots a U85 loads as a table.",
                       {sharedType({DataType::Int16}),
                        singleScales(),
                        {"The input's scale must be below 16/3, from where the reference overflows.",
                         "Calibrate the quantisation again: the function is flat beyond 11.",
                         [](const OperatorContext& context) {
                             const std::int64_t factor =
                                 reference::curveInputMultiplier(context.input().scale()).mantissa;
                             return findingIf(factor > 65535, "It is {:g}.", context.input().scale());
                         }},
                        {"The output's scale must be 1/32768.", "Quantise it with TensorFlow's converter.",
                         [](const OperatorContext& context) {
                             return findingIf(std::abs(context.output().scale() * 32768 - 1) > 1e-3F, "It is {:g}.",
                                              context.output().scale());
                         }}},
                       lowerCurve,
                       hasCurveAfterCopy}},
            .isPointwise = true};
}

OperatorRule interpolatedRule()
{
    using enum OpCode;
    return {.codes = {Exp, Log, Rsqrt},
            .forms = {{"A table of 512 straight pieces, as in the reference.",
                       {sharedType({DataType::Int16}),
                        singleScales(),
                        {"No piece may span half of the output's range or more.", "Calibrate the quantisation again.",
                         [](const OperatorContext& context) {
                             return findingIf(!hasGentleSlopes(knotsFor(context)), "One does.");
                         }}},
                       lowerInterpolated,
                       hasWideTableAfterCopy}},
            .isPointwise = true};
}

} // namespace

std::vector<OperatorRule> activationRules()
{
    using enum OpCode;
    const Condition wideOnly = sharedType({DataType::Int16});
    const Form clamp{.description = "If the quantisation stays, its producer's clamp.",
                     .lower = lowerAsClamp,
                     .appliesTo = keepsQuantisation};
    const Form copy{
        .description =
            "A rescaling copy, within one type, from int8 to uint8 or int32, or from uint8 or int16 to int8.",
        .lower = lowerAsRescalingCopy,
        .appliesTo = suitsRescalingCopy};
    return {
        {.codes = {Quantize},
         .conditions = {{"It must convert between int8, uint8, int16 and symmetric int32.", "Use one of these types.",
                         unusableRescale},
                        singleScales(),
                        moderateFactor(rescaleFactorOf)},
         .forms = {clamp,
                   copy,
                   {.description = "From 8 bits to more, by a factor of 1/2 or more, a depthwise convolution.",
                    .lower = lowerAsDepthwise,
                    .appliesTo = widensBytes},
                   {.description = "A multiplication in 32 bits.", .lower = lowerAsWideProduct}},
         .isPointwise = true,
         .kernel = rescalingKernel},
        {.codes = {Relu, Relu6, Relu0To1, ReluN1To1},
         .conditions = {sharedType(quantisedTypes()), singleScales(), moderateFactor(rescaleFactorOf)},
         .forms = {clamp, {.description = "A rescaling copy.", .lower = lowerAsRescalingCopy}},
         .isPointwise = true,
         .kernel = rescalingKernel},
        {.codes = {Abs},
         .forms = {{"For int32, one elementwise kernel.",
                    {sharedType({DataType::Int32})},
                    lowerPlainAbs,
                    hasInt32Kernels,
                    hasInt32Input},
                   {"One elementwise kernel.",
                    {sharedType({DataType::Int8, DataType::Int16}), singleScales(), moderateFactor(rescaleFactorOf)},
                    lowerAbs,
                    needsKernels({KernelKind::Abs})}},
         .isPointwise = true,
         .kernel = absKernel},
        {.codes = {LeakyRelu},
         .conditions = {wideOnly, singleScales(), moderateSlopes()},
         .forms = {{.description = "If the slope is positive, one elementwise kernel with a scale for each sign.",
                    .lower = lowerLeakyReluWithTwoScales,
                    .needs = hasSymmetricOperands,
                    .appliesTo = [](const OperatorContext& context) { return context.op.options.alpha > 0; }},
                   {.description = "If the scale stays and the slope is positive, one elementwise kernel.",
                    .lower = lowerLeakyRelu,
                    .needs =
                        [](const Capabilities& all) {
                            return all.has(KernelKind::LeakyRelu) && !all.hasSymmetricOperands;
                        },
                    .appliesTo = scalesOnlyBelowZero},
                   {.description = "For most slopes between 0 and 1, the maximum of two rescaling copies.",
                    .lower = lowerLeakyReluAsMaximum,
                    .appliesTo = leaksBelowItsInput},
                   {.description = "Four elementwise kernels, which scale the two signs apart.",
                    .lower = lowerLeakyReluBySigns}},
         .isPointwise = true},
        {.codes = {Prelu},
         .conditions = {sharedType(quantisedTypes(), {0, 1}), singleScales({0, 1}), moderateSlopes(),
                        staysWithinInt32([](const OperatorContext& context) {
                            return reachOf(context.input()) * reachOf(context.input(1)) * slopeFactorOf(context);
                        })},
         .forms = {{.description =
                        "For 8-bit data and constant slopes of at most 1, the maximum of the input and its product.",
                    .lower = lowerPreluAsMaximum,
                    .appliesTo = takesLargerBranch},
                   {.description = "Four elementwise kernels, which scale the two signs apart.",
                    .lower = lowerPreluBySigns}},
         .isPointwise = true},
        curveRule(),
        interpolatedRule(),
        {.codes = {Ceil, Cos, Dequantize, Elu, Floor, Gelu, HardSwish, LogicalNot, Pow, Round, Sign, Sin, Sqrt, Square},
         .isPointwise = true},
    };
}

} // namespace weir::lower::tflite
