#include "lower/kernels/fewer_kernels.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// The same window, with a dilation that the hardware has.
program::WindowAxis spelledOut(const Capabilities& capabilities, program::WindowAxis axis)
{
    constexpr int mostTaps = 32;
    const int dilation = largestDivisor(axis.dilation, capabilities.maxDilation);
    if (const int taps = (axis.extent() - 1) / dilation + 1; axis.stride == 1 && axis.taps > 1 && taps <= mostTaps) {
        axis.taps = taps;
        axis.dilation = dilation;
    }
    return axis;
}

weights::Filter spreadTo(const weights::Filter& filter, int height, int width)
{
    weights::Filter spread{filter.outputs, height, width, filter.inputs, {}};
    requireRoomFor(std::int64_t{filter.outputs} * height * width * filter.inputs, sizeof(std::int16_t));
    spread.values.resize(std::size_t{1} * filter.outputs * height * width * filter.inputs);
    const int rowStep = (height - 1) / std::max(filter.height - 1, 1);
    const int columnStep = (width - 1) / std::max(filter.width - 1, 1);
    for (int row = 0; row < filter.outputs * filter.height; ++row) {
        const int to = row / filter.height * height + row % filter.height * rowStep;
        for (int tap = 0; tap < filter.width; ++tap) {
            std::copy_n(&filter.values[(row * filter.width + tap) * filter.inputs], filter.inputs,
                        &spread.values[(to * width + tap * columnStep) * filter.inputs]);
        }
    }
    return spread;
}

/// Takes each stride of the rows and of the columns in so many steps. False unless the builder takes that way.
bool slideInSteps(Builder& builder, Alternative alternative, Compute kernel, std::array<int, 2> steps,
                  const Array& input, const Array& output)
{
    constexpr int mostSteps = 5;
    kernel.window.y.stride /= steps[0];
    kernel.window.x.stride /= steps[1];
    Shape shape = output.shape;
    shape[1] = (shape[1] - 1) * steps[0] + 1;
    shape[2] = (shape[2] - 1) * steps[1] + 1;
    if (shape == output.shape || std::ranges::max(steps) > mostSteps ||
        windowFault(builder.capabilities(), kernel.arithmetic.kind, kernel.window, input.shape, shape) ||
        !builder.takes(alternative, input)) {
        return false;
    }
    const Array all = builder.allocateLike(output, shape);
    slideWindow(builder, kernel, input, all);
    builder.move(sliced(sliced(all, 1, {0, output.shape[1], steps[0]}), 2, {0, output.shape[2], steps[1]}), output);
    return true;
}

} // namespace

void spellOutDilations(Builder& builder, Compute& kernel, const Array& input, const Array& output)
{
    const Capabilities& capabilities = builder.capabilities();
    const program::Window& given = kernel.window;
    const program::Window both{spelledOut(capabilities, given.y), spelledOut(capabilities, given.x)};
    const program::Window columns{given.y, both.x};
    const auto isPossible = [&](const program::Window& window) {
        return !isWiderThanKnown(capabilities, builder.avoids(Behaviour::LargeWindow), window) &&
               !windowFault(capabilities, kernel.arithmetic.kind, window, input.shape, output.shape);
    };
    if (!kernel.filter || both == given) {
        return;
    }
    // A phase of rows is written as fast as the whole, so it costs only another kernel and another pass over the
    // weights.
    const bool mayGainByRows = output.bytes() <= largestOutputOfOneKernel + std::ssize(kernel.filter->values);
    const Bytes concerned = std::max({input.bytes(), output.bytes(), Bytes{std::ssize(kernel.filter->values)}});
    program::Window window = given;
    if (columns != given && isPossible(columns) && builder.takes(Alternative::WholeRows, concerned)) {
        window = columns;
    }
    if (both != columns && mayGainByRows && isPossible(both) && builder.takes(Alternative::OneKernel, concerned)) {
        window = both;
    }
    if (window != given) {
        kernel.filter = shareFilter(spreadTo(*kernel.filter, window.y.taps, window.x.taps));
        kernel.window = window;
    }
}

bool slideWithSpareOutputs(Builder& builder, const Compute& kernel, const Array& input, const Array& output)
{
    const int maxStride = builder.capabilities().maxStride;
    const auto stepsFor = [&](const program::WindowAxis& along, int outputs) {
        return along.taps > 1 && outputs > 1 ? along.stride / largestDivisor(along.stride, maxStride) : 1;
    };
    const int rowSteps = stepsFor(kernel.window.y, output.shape[1]);
    const int columnSteps = stepsFor(kernel.window.x, output.shape[2]);
    return (rowSteps > 1 &&
            slideInSteps(builder, Alternative::SpareColumns, kernel, {1, columnSteps}, input, output)) ||
           slideInSteps(builder, Alternative::SpareOutputs, kernel, {rowSteps, columnSteps}, input, output);
}

} // namespace weir::lower
