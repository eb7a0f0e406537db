#include "lower/kernels/convolution.h"
#include "lower/arrays/filters.h"
#include "lower/kernels/window.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/operators/rule_groups.h"
#include "lower/tflite/operators/weighted.h"
#include "model/window.h"

namespace weir::lower::tflite {
namespace {

constexpr WeightedOperands plainOperands{};
constexpr WeightedOperands depthwiseOperands{.channelAxis = 3};

program::Window convolutionWindow(const OperatorContext& context)
{
    return windowOf(context.op.options, context.input(1).shape[1], context.input(1).shape[2], context.input().shape);
}

void dropUnusedTaps(const OperatorContext& context, weights::Filter& filter, program::Window& window)
{
    const auto [rows, columns] = usedTapsOf(context.op.options, context.input().shape, context.input(1).shape);
    if (rows.size() == filter.height && columns.size() == filter.width) {
        return;
    }
    filter = weights::partOf(filter, {0, filter.outputs}, {rows}, {columns});
    for (const auto& [axis, taps] : {std::pair(&window.y, rows), {&window.x, columns}}) {
        axis->padBefore -= taps.begin * axis->dilation;
        axis->taps = taps.size();
    }
}

/// `filter` has the input channels of one group.
void lowerFilter(TensorBuilder& builder, const OperatorContext& context, const WeightedOperands& operands,
                 weights::Filter filter)
{
    Compute kernel = operands.kernel(context, filter.outputs);
    kernel.window = convolutionWindow(context);
    dropUnusedTaps(context, filter, kernel.window);
    Array input = builder.arrayOf(context.op.input(0));
    const int depth = input.shape[3];
    if (filter.inputs == 1 && filter.outputs == depth && !(depth == 1 && builder.takes(Alternative::AsStated, input))) {
        kernel.arithmetic.kind = program::KernelKind::Depthwise;
        kernel.filter = shareFilter(std::move(filter));
        foldBorder(builder, kernel, input, context.output().shape,
                   [&](int fill) { return fill == input.format.zeroPoint; });
        builder.define(context.op.outputs[0],
                       slideChannelwise(builder, std::move(kernel), input, context.output().shape));
    } else if (filter.inputs == depth) {
        convolve(builder, std::move(kernel), std::move(filter), input,
                 builder.produce(context.op.outputs[0], resultOrderOfWindow(input)));
    } else {
        convolveGroups(builder, kernel, filter, input, builder.produce(context.op.outputs[0]));
    }
}

void lowerConvolution(TensorBuilder& builder, const OperatorContext& context)
{
    const Shape& shape = context.input(1).shape;
    lowerFilter(builder, context, plainOperands,
                {shape[0], shape[1], shape[2], shape[3], centredValuesOf(context.input(1))});
}

void lowerDepthwise(TensorBuilder& builder, const OperatorContext& context)
{
    const Shape& shape = context.input(1).shape;
    const std::vector<std::int16_t> values = centredValuesOf(context.input(1));
    weights::Filter filter{shape[3], shape[1], shape[2], 1, values};
    const int taps = filter.height * filter.width;
    for (int channel = 0; channel < filter.outputs; ++channel) {
        for (int tap = 0; tap < taps; ++tap) {
            filter.values[channel * taps + tap] = values[tap * filter.outputs + channel];
        }
    }
    lowerFilter(builder, context, depthwiseOperands, std::move(filter));
}

std::vector<Condition> convolutionConditions(const WeightedOperands& operands)
{
    std::vector<Condition> conditions = operands.conditions();
    conditions.push_back(filterFits([](const OperatorContext& context) {
        return windowFault(context.capabilities(), program::KernelKind::Convolution, convolutionWindow(context),
                           context.input().shape, context.output().shape);
    }));
    conditions.push_back(knownFilterWidth([](const OperatorContext& context) { return convolutionWindow(context); }));
    return conditions;
}

} // namespace

std::vector<OperatorRule> convolutionRules()
{
    return {
        {.codes = {OpCode::Conv2D},
         .forms =
             {{Sentence(
                   "A convolution, with any batch, groups, stride and dilation. A stride above {} folds width into "
                   "depth and takes a kernel for each output row, or on a U85 for each phase of a block if that is "
                   "faster; a dilation above {} takes one for each phase, except "
                   "along most sequences.",
                   &Capabilities::maxStride, &Capabilities::maxDilation),
               convolutionConditions(plainOperands), lowerConvolution}}},
        {.codes = {OpCode::DepthwiseConv2D},
         .forms = {{Sentence("A depthwise convolution. With a depth multiplier it becomes a convolution for every {} "
                             "input channels.",
                             [](const Capabilities& capabilities) { return capabilities.granularity.channels; }),
                    convolutionConditions(depthwiseOperands), lowerDepthwise}}},
    };
}

} // namespace weir::lower::tflite
