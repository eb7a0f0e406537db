#include "lower/kernels/pooling.h"
#include "lower/kernels/window.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

#include <algorithm>

// The reference pools stored values and never rescales, so zero points are 0 throughout.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;

program::Window poolWindow(const OperatorContext& context)
{
    return windowOf(context.op.options, context.op.options.filterHeight, context.op.options.filterWidth,
                    context.input().shape);
}

ValueRange poolClamp(const OperatorContext& context)
{
    return clampOf(context.op.options.activation, context.output());
}

Compute poolKernel(const OperatorContext& context, const KernelSpec& spec)
{
    const ElementFormat raw = formatOf(context.input()).raw();
    Compute kernel = spec.clampedTo(poolClamp(context)).kernel(raw, raw);
    kernel.window = poolWindow(context);
    return kernel;
}

bool hasWideStrides(const OperatorContext& context)
{
    return takesAxesInTurn(context.capabilities(), poolWindow(context), context.input().shape, context.output().shape);
}

void lowerAxesInTurn(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    poolAxesInTurn(builder, poolKernel(context, KernelSpec(KernelKind::MaxPool)), input,
                   builder.produce(context.op.outputs[0]));
}

void lowerMaxPool(TensorBuilder& builder, const OperatorContext& context)
{
    Compute kernel = poolKernel(context, KernelSpec(KernelKind::MaxPool));
    Array input = builder.arrayOf(context.op.input(0));
    // The hardware skips padding, which is the same as a border that can never win.
    foldBorder(builder, kernel, input, context.output().shape,
               [&](int fill) { return fill <= poolClamp(context).lowest; });
    builder.define(context.op.outputs[0], slideChannelwise(builder, std::move(kernel), input, context.output().shape));
}

bool isPaddedPool(const OperatorContext& context)
{
    return reachesPadding(poolWindow(context), context.input().shape, context.output().shape);
}

bool needsDivisorMap(const OperatorContext& context)
{
    const int side = std::max(context.op.options.filterHeight, context.op.options.filterWidth);
    return isPaddedPool(context) &&
           (side > context.capabilities().maxPaddedAverage || context.settings.avoids(Behaviour::AverageLastBit));
}

void lowerThroughSums(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0)).raw();
    averageThroughSums(builder, poolWindow(context), input, builder.produce(context.op.outputs[0]).raw(),
                       poolClamp(context));
}

void lowerAveragePool(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    const Shape& shape = context.output().shape;
    const program::Scale scale =
        dividingScale(context.capabilities(), context.op.options.filterHeight * context.op.options.filterWidth);
    const Compute kernel = poolKernel(context, rescale(scale, program::Rounding::Natural));
    const std::optional<Array> result = averageOverBorder(builder, kernel, input, shape);
    builder.define(context.op.outputs[0], result ? *result : slideChannelwise(builder, kernel, input, shape));
}

Condition poolFits(KernelKind kind)
{
    return windowFits(kind, "Pool in two steps.", [kind](const OperatorContext& context) {
        return windowFault(context.capabilities(), kind, poolWindow(context), context.input().shape,
                           context.output().shape);
    });
}

/// Of int16 values, for the multiplier of dividingScale().
int fewestInexact(const Capabilities& capabilities)
{
    return 1 << (capabilities.multiplierBits - 17);
}

Condition exactDivision(Sentence rule, bool (*isExact)(const OperatorContext&, int count))
{
    return {std::move(rule), "Use VALID padding, or a smaller window.", [isExact](const OperatorContext& context) {
                const int count = context.op.options.filterHeight * context.op.options.filterWidth;
                return findingIf(!isExact(context, count), "Its window holds {} values.", count);
            }};
}

} // namespace

std::vector<OperatorRule> poolingRules()
{
    const std::vector<Condition> shared = {sharedType(quantisedTypes()), singleScales(), clampingActivation()};
    const Condition exactScale =
        exactDivision(Sentence("For an exact division, an int16 window must hold fewer than {} values.", fewestInexact),
                      [](const OperatorContext& context, int count) {
                          return bitsOf(context.input().type) < 16 || count < fewestInexact(context.capabilities());
                      });
    const Condition exactMap =
        exactDivision("For an exact division, a large padded window must hold at most a few thousand values.",
                      [](const OperatorContext& context, int) {
                          return DivisorMap(poolWindow(context), context.input().shape, context.output().shape)
                              .isExact(bitsOf(context.input().type));
                      });
    return {
        {.codes = {OpCode::MaxPool2D},
         .conditions = shared,
         .forms =
             {{.description = Sentence("With a stride above {}, a max pool of the rows and then one of the columns.",
                                       &Capabilities::maxStride),
               .lower = lowerAxesInTurn,
               .appliesTo = hasWideStrides},
              {.description = "A max pool.", .conditions = {poolFits(KernelKind::MaxPool)}, .lower = lowerMaxPool}}},
        {.codes = {OpCode::AveragePool2D},
         .conditions = shared,
         .forms = {{.description = Sentence("An average pool, unless the window is padded and over {0}x{0}.",
                                            &Capabilities::maxPaddedAverage),
                    .conditions = {poolFits(KernelKind::AveragePool), exactScale},
                    .lower = lowerAveragePool,
                    .appliesTo = std::not_fn(needsDivisorMap)},
                   {.description = "A sum of each window, multiplied by a map of reciprocals.",
                    .conditions = {poolFits(KernelKind::Depthwise), exactMap},
                    .lower = lowerThroughSums,
                    .appliesTo = needsDivisorMap}}},
    };
}

} // namespace weir::lower::tflite
