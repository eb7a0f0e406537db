#include "lower/operators/families.h"
#include "lower/operators/weighted.h"

#include <algorithm>

namespace weir::lower {
namespace {

constexpr Weighted plainOperands{};
constexpr Weighted depthwiseOperands{.channelAxis = 3};

program::Window convolutionWindow(const Site& site)
{
    return windowOf(site.op.options, site.input(1).shape[1], site.input(1).shape[2], site.input().shape);
}

/// The filter of `count` groups from `first` as one convolution, with zeros between the groups.
weights::Filter bundleOf(const weights::Filter& filter, int groups, int first, int count)
{
    const int outputs = filter.outputs / groups;
    const int taps = filter.height * filter.width;
    weights::Filter bundle{outputs * count, filter.height, filter.width, filter.inputs * count, {}};
    requireRoomFor(std::int64_t{bundle.outputs} * taps * bundle.inputs, sizeof(std::int16_t));
    bundle.values.resize(std::size_t{1} * bundle.outputs * taps * bundle.inputs);
    for (int row = 0; row < bundle.outputs * taps; ++row) {
        std::copy_n(&filter.values[(first * outputs * taps + row) * filter.inputs], filter.inputs,
                    &bundle.values[row * bundle.inputs + row / taps / outputs * filter.inputs]);
    }
    return bundle;
}

void convolveGroups(Builder& builder, const Compute& kernel, const weights::Filter& filter, Array input,
                    const Array& output)
{
    const int groups = input.shape[3] / filter.inputs;
    const int outputs = filter.outputs / groups;
    // Up to 8 input channels cost the same as one. Deep layers take more, to keep the kernels few.
    const int bundled = std::max(1, 8 * ceilDiv(input.shape[3], 128) / filter.inputs);
    Compute whole = kernel;
    foldBorder(builder, whole, input, output.shape, [&](int fill) { return fill == kernel.input.zeroPoint; });
    input = builder.addressable(input);
    for (int first = 0; first < groups; first += bundled) {
        const int count = std::min(bundled, groups - first);
        Compute part = whole;
        part.records.assign(&kernel.records[first * outputs], &kernel.records[first * outputs] + count * outputs);
        part.filter = shareFilter(bundleOf(filter, groups, first, count));
        slide(builder, part, sliced(input, 3, {first * filter.inputs, count * filter.inputs}),
              sliced(output, 3, {first * outputs, count * outputs}));
    }
}

/// `filter` has the input channels of one group.
void lowerFilter(Builder& builder, const Site& site, const Weighted& operands, weights::Filter filter)
{
    Compute kernel = operands.kernel(site, filter.outputs);
    kernel.window = convolutionWindow(site);
    Array input = builder.arrayOf(site.op.input(0));
    const int depth = input.shape[3];
    if (filter.inputs == 1 && filter.outputs == depth) {
        kernel.arithmetic.kind = program::KernelKind::Depthwise;
        kernel.filter = shareFilter(std::move(filter));
        foldBorder(builder, kernel, input, site.output().shape,
                   [&](int fill) { return fill == input.format.zeroPoint; });
        slideChannelwise(builder, std::move(kernel), input, site.op.outputs[0], site.output().shape);
    } else if (filter.inputs == depth) {
        convolve(builder, std::move(kernel), std::move(filter), input, builder.produce(site.op.outputs[0]));
    } else {
        convolveGroups(builder, kernel, filter, input, builder.produce(site.op.outputs[0]));
    }
}

void lowerConvolution(Builder& builder, const Site& site)
{
    const Shape& shape = site.input(1).shape;
    lowerFilter(builder, site, plainOperands, {shape[0], shape[1], shape[2], shape[3], centredValuesOf(site.input(1))});
}

void lowerDepthwise(Builder& builder, const Site& site)
{
    const Shape& shape = site.input(1).shape;
    const std::vector<std::int16_t> values = centredValuesOf(site.input(1));
    weights::Filter filter{shape[3], shape[1], shape[2], 1, values};
    const int taps = filter.height * filter.width;
    for (int channel = 0; channel < filter.outputs; ++channel) {
        for (int tap = 0; tap < taps; ++tap) {
            filter.values[channel * taps + tap] = values[tap * filter.outputs + channel];
        }
    }
    lowerFilter(builder, site, depthwiseOperands, std::move(filter));
}

std::vector<Condition> convolutionConditions(const Weighted& operands)
{
    std::vector<Condition> conditions = operands.conditions();
    conditions.push_back(filterFits([](const Site& site) {
        return windowFault(program::KernelKind::Convolution, convolutionWindow(site), site.input().shape,
                           site.output().shape);
    }));
    return conditions;
}

} // namespace

std::vector<Rule> convolutionRules()
{
    return {
        {{OpCode::Conv2D},
         "A convolution, with any batch, groups, stride and dilation. A stride above 3 folds width into depth and "
         "takes a kernel for each output row; a dilation above 2 takes one for each phase.",
         convolutionConditions(plainOperands),
         lowerConvolution},
        {{OpCode::DepthwiseConv2D},
         "A depthwise convolution. With a depth multiplier it becomes a convolution for every 8 input channels.",
         convolutionConditions(depthwiseOperands),
         lowerDepthwise},
    };
}

} // namespace weir::lower
