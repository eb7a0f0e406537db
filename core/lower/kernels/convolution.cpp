#include "lower/kernels/convolution.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/shallow_input.h"
#include "lower/kernels/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

void foldShuffle(const Capabilities& capabilities, weights::Filter& filter, Array& input)
{
    // Zero weights for the channels in between pay only if they are used for several pixels.
    const int longest = filter.inputs * (input.elements() > filter.inputs ? 2 : 1);
    if (const auto scattered = scatteredChannelsOf(capabilities, input, longest)) {
        filter = spreadOver(filter, scattered->places, scattered->stretch.shape.back());
        input = scattered->stretch;
    }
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

} // namespace

Compute summingKernel(const program::Window& window, int channels, ElementFormat input, ElementFormat output,
                      weights::ScaleRecord record, program::Rounding rounding)
{
    Compute kernel = KernelSpec(program::KernelKind::Depthwise, {}, rounding).kernel(input, output);
    const std::size_t count = std::size_t{1} * channels * window.y.taps * window.x.taps;
    kernel.window = window;
    kernel.filter = shareFilter({channels, window.y.taps, window.x.taps, 1, std::vector<std::int16_t>(count, 1)});
    kernel.records.assign(channels, record);
    return kernel;
}

void convolve(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Array& output)
{
    foldBorder(builder, kernel, input, output.shape, [&](int fill) { return fill == kernel.input().zeroPoint; });
    foldShuffle(builder.capabilities(), filter, input);
    ConvolutionOperands operands{kernel.window, std::move(filter), builder.addressable(input), output.shape};
    if (builder.unfoldsColumns()) {
        unfoldColumns(builder, operands);
    }
    const int stride = operands.window.x.stride;
    if (stride == 1 || stride > builder.capabilities().maxStride ||
        !builder.takes(Alternative::AsStated, operands.input)) {
        foldWidthIntoDepth(builder.capabilities(), operands);
    }
    kernel.window = operands.window;
    kernel.filter = shareFilter(std::move(operands.filter));
    slideWindow(builder, kernel, operands.input, output);
}

void multiplyRows(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Array& output)
{
    foldShuffle(builder.capabilities(), filter, input);
    kernel.filter = shareFilter(std::move(filter));
    applyPerPixel(builder, std::move(kernel), input, output);
}

void convolveGroups(Builder& builder, const Compute& kernel, const weights::Filter& filter, Array input,
                    const Array& output)
{
    const int groups = input.shape[3] / filter.inputs;
    const int outputs = filter.outputs / groups;
    // A few input channels cost the same as one. Deep layers take more, to keep the kernels few.
    const int step = builder.capabilities().granularity.channels;
    const int bundled = std::max(1, step * ceilDiv(input.shape[3], 128) / filter.inputs);
    Compute whole = kernel;
    foldBorder(builder, whole, input, output.shape, [&](int fill) { return fill == kernel.input().zeroPoint; });
    input = builder.addressable(input);
    for (int first = 0; first < groups; first += bundled) {
        const int count = std::min(bundled, groups - first);
        Compute part = whole;
        part.records.assign(&kernel.records[first * outputs], &kernel.records[first * outputs] + count * outputs);
        part.filter = shareFilter(bundleOf(filter, groups, first, count));
        slideWindow(builder, part, sliced(input, 3, {first * filter.inputs, count * filter.inputs}),
                    sliced(output, 3, {first * outputs, count * outputs}));
    }
}

} // namespace weir::lower
