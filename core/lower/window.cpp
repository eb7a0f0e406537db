#include "lower/window.h"

#include "lower/hardware.h"
#include "lower/window_parts.h"
#include "model/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::KernelKind;

program::WindowAxis windowAxisOf(PaddingMode padding, int inputs, program::WindowAxis axis)
{
    axis.padBefore = padAxis(inputs, {axis.taps, axis.stride, axis.dilation}, padding).before;
    return axis;
}

/// Height and width may change places, since the width has the looser limits. A window that moves along its width
/// alone leaves the height free to count windows.
struct Plan {
    std::vector<WindowPart> rows;
    std::vector<WindowPart> columns;
    bool isTurned = false;

    Plan(KernelKind kind, program::Window window, const Shape& input, const Shape& output)
    {
        const auto isStill = [](const program::WindowAxis& axis, int outputs) {
            return axis.taps == 1 && outputs == 1;
        };
        const int tallest = program::hasWeights(kind) ? hardware::maxFilterHeight : hardware::maxPoolHeight;
        const bool strides = window.y.taps > 1 && window.y.stride > hardware::maxStride && output[1] > 1;
        isTurned =
            (strides && isStill(window.x, output[2])) || (window.y.extent() > tallest && window.x.extent() <= tallest);
        if (isTurned) {
            std::swap(window.y, window.x);
        }
        const int y = isTurned ? 2 : 1;
        rows = partsOf(window.y, input[y], output[y], false);
        columns = partsOf(window.x, input[3 - y], output[3 - y], isStill(window.y, output[y]));
    }
};

/// Windows that see only padding give the bias, which a filter of zeros over any data gives too.
Compute biasOnly(Builder& builder, Compute kernel)
{
    const Extent size = kernel.output.size;
    const Format format{kernel.input.type, kernel.input.zeroPoint};
    const Array any =
        builder.constant(std::vector<std::int64_t>(size.height + size.width), {size.height + size.width}, format);
    kernel.input = {any.value,       0, {size.height, size.width, 1}, any.elementBytes, any.elementBytes, format.type,
                    format.zeroPoint};
    kernel.arithmetic.kind = KernelKind::Convolution;
    kernel.window = {};
    kernel.filter = shareFilter({.outputs = size.depth, .values = std::vector<std::int16_t>(size.depth)});
    return kernel;
}

/// Gives each window a row of its own.
void unroll(Compute& kernel)
{
    program::WindowAxis& along = kernel.window.x;
    kernel.input.size = {kernel.output.size.width, along.extent(), kernel.input.size.depth};
    kernel.input.strideY = along.stride * kernel.input.strideX;
    std::swap(kernel.output.size.height, kernel.output.size.width);
    kernel.output.strideY = kernel.output.strideX;
    along.stride = 1;
}

void slideImage(Builder& builder, const Compute& prototype, const Plan& plan, const Array& input, const Array& output)
{
    for (const WindowPart& row : plan.rows) {
        for (const WindowPart& column : plan.columns) {
            Compute kernel = prototype;
            kernel.output = viewOf(sliced(sliced(output, 0, row.output), 1, column.output));
            if (row.input.count == 0 || column.input.count == 0) {
                builder.add(biasOnly(builder, std::move(kernel)));
                continue;
            }
            kernel.input = viewOf(sliced(sliced(input, 0, row.input), 1, column.input));
            kernel.window = {row.window, column.window};
            if (column.isUnrolled()) {
                unroll(kernel);
            }
            builder.add(std::move(kernel));
        }
    }
}

Array imageOf(const Array& batch, int index, bool isTurned)
{
    const Array image = sliced(batch, 0, {index}).reshaped({batch.shape[1], batch.shape[2], batch.shape[3]});
    return isTurned ? transposed(image, {1, 0, 2}) : image;
}

weights::Filter turnedFilter(const weights::Filter& filter)
{
    weights::Filter turned{filter.outputs, filter.width, filter.height, filter.inputs, {}};
    const std::int64_t row = filter.width * filter.inputs;
    for (const Bytes first :
         offsetsAlong({{filter.outputs, filter.height * row}, {filter.width, filter.inputs}, {filter.height, row}})) {
        turned.values.insert(turned.values.end(), &filter.values[first], &filter.values[first] + filter.inputs);
    }
    return turned;
}

/// Where no window spans rows, the images of a batch are one tall image.
void stackImages(const program::Window& window, Array& input, Array& output)
{
    if (input.shape[0] == 1 || window.y.taps > 1 || window.y.padBefore != 0 ||
        input.shape[1] != output.shape[1] * window.y.stride) {
        return;
    }
    const auto stacked = [](const Array& a) {
        return a.reshaped({1, a.shape[0] * a.shape[1], a.shape[2], a.shape[3]});
    };
    if (stridesOf(stacked(input)) && stridesOf(stacked(output))) {
        input = stacked(input);
        output = stacked(output);
    }
}

/// Whether known streams show this kernel with an input that the hardware doubles.
bool mayDouble(const Compute& kernel, const Shape& input, const Shape& output)
{
    const program::Window& window = kernel.window;
    const KernelKind kind = kernel.arithmetic.kind;
    const bool isPadded = reachesPadding(window, input, output);
    return window.y.stride * window.x.stride * window.y.dilation * window.x.dilation == 1 &&
           std::max(window.y.taps, window.x.taps) <= hardware::maxPaddedAverage &&
           (kind == KernelKind::AveragePool || (kind == KernelKind::Depthwise && !isPadded));
}

Compute withChannelsAt(Compute kernel, const std::vector<int>& places)
{
    std::vector<int> channels(places.size());
    for (int channel = 0; channel < std::ssize(places); ++channel) {
        channels[places[channel]] = channel;
    }
    if (kernel.filter) {
        pickOutputChannels(kernel, channels);
    }
    return kernel;
}

} // namespace

program::Window windowOf(const Options& options, int height, int width, const Shape& input)
{
    return {windowAxisOf(options.padding, input[1], {height, options.strideHeight, options.dilationHeight}),
            windowAxisOf(options.padding, input[2], {width, options.strideWidth, options.dilationWidth})};
}

Finding extentFault(KernelKind kind, const program::Window& window)
{
    const int height = window.y.extent();
    const int width = window.x.extent();
    const bool isFilter = program::hasWeights(kind);
    if (height > (isFilter ? hardware::maxFilterHeight : hardware::maxPoolHeight) ||
        std::int64_t{height} * width > (isFilter ? hardware::maxFilterArea : hardware::maxPoolArea)) {
        return fmt::format("Its window covers {}x{}.", height, width);
    }
    if (kind == KernelKind::AveragePool && window.isPadded() && std::max(height, width) > hardware::maxPaddedAverage) {
        return fmt::format("Its padded window covers {}x{}.", height, width);
    }
    const int before = std::max(window.y.padBefore, window.x.padBefore);
    const int after = std::max(window.y.padAfter, window.x.padAfter);
    return findingIf(before > hardware::maxPadBefore || after > hardware::maxPadAfter,
                     "It pads by {} before and {} after.", before, after);
}

Finding windowFault(KernelKind kind, const program::Window& window, const Shape& input, const Shape& output)
{
    if (const int depth = std::max(input[3], output[3]); depth > hardware::maxSize) {
        return fmt::format("It has {} channels.", depth);
    }
    const Plan plan(kind, window, input, output);
    const bool stacks = window.y.taps == 1 && window.y.stride == 1;
    const std::int64_t kernels = std::ssize(plan.rows) * std::ssize(plan.columns) * (stacks ? 1 : input[0]);
    if (kernels > mostKernelsPerOperator) {
        return fmt::format("It would take {} kernels or more.", kernels);
    }
    for (const WindowPart& row : plan.rows) {
        for (const WindowPart& column : plan.columns) {
            if (Finding finding = extentFault(kind, {row.window, column.window})) {
                return finding;
            }
        }
    }
    return std::nullopt;
}

bool reachesPadding(const program::Window& window, const Shape& input, const Shape& output)
{
    return window.y.padBefore > 0 || window.x.padBefore > 0 || window.y.inputSize(output[1]) > input[1] ||
           window.x.inputSize(output[2]) > input[2];
}

void slide(Builder& builder, const Compute& prototype, const Array& input, const Array& output)
{
    Array from = builder.addressable(input).as({prototype.input.type, prototype.input.zeroPoint});
    Array to = output.as({prototype.output.type, prototype.output.zeroPoint});
    stackImages(prototype.window, from, to);
    const Plan plan(prototype.arithmetic.kind, prototype.window, from.shape, to.shape);
    Compute kernel = prototype;
    if (plan.isTurned && kernel.filter) {
        kernel.filter = shareFilter(turnedFilter(*kernel.filter));
    }
    for (int image = 0; image < from.shape[0]; ++image) {
        slideImage(builder, kernel, plan, imageOf(from, image, plan.isTurned), imageOf(to, image, plan.isTurned));
    }
}

void slideDoubled(Builder& builder, Compute prototype, const Array& input, const Array& output)
{
    const Array from = builder.addressable(input).as({prototype.input.type, prototype.input.zeroPoint});
    const Array to = output.as({prototype.output.type, prototype.output.zeroPoint});
    program::Window& window = prototype.window;
    window.upscale = program::Upscale::Nearest;
    window.y.padAfter = std::max(0, window.y.inputSize(to.shape[1]) - 2 * from.shape[1]);
    window.x.padAfter = std::max(0, window.x.inputSize(to.shape[2]) - 2 * from.shape[2]);
    for (int image = 0; image < from.shape[0]; ++image) {
        prototype.input = viewOf(imageOf(from, image, false));
        prototype.output = viewOf(imageOf(to, image, false));
        builder.add(prototype);
    }
}

bool foldBorder(Builder& builder, Compute& prototype, Array& input, const Shape& output,
                const std::function<bool(int)>& accepts)
{
    const auto bordered = builder.borderOf(input);
    if (!bordered || !accepts(bordered->fill)) {
        return false;
    }
    const Shape& inner = bordered->inner.shape;
    program::Window window = prototype.window;
    window.y.padBefore += bordered->before[1];
    window.x.padBefore += bordered->before[2];
    const auto seesData = [](const program::WindowAxis& axis, int inputs, int outputs) {
        return axis.padBefore < axis.extent() && (outputs - 1) * axis.stride - axis.padBefore < inputs;
    };
    if (inner[0] != input.shape[0] || inner[3] != input.shape[3] || !seesData(window.y, inner[1], output[1]) ||
        !seesData(window.x, inner[2], output[2]) || windowFault(prototype.arithmetic.kind, window, inner, output)) {
        return false;
    }
    prototype.window = window;
    input = bordered->inner;
    builder.fuse(bordered->pad);
    return true;
}

std::optional<Scattered> scatteredChannelsOf(const Array& array, int longest)
{
    auto dimensions = dimensionsOf(array);
    if (!dimensions || array.repeats() || dimensions->back().empty() ||
        dimensions->back() == Axes{{array.shape.back(), array.elementBytes}}) {
        return std::nullopt;
    }
    Scattered scattered{.depth = dimensions->back()};
    for (const Bytes offset : offsetsAlong(scattered.depth)) {
        scattered.places.push_back(static_cast<int>(offset / array.elementBytes));
    }
    const int length = scattered.places.back() + 1;
    dimensions->back() = {{length, array.elementBytes}};
    scattered.stretch = withDimensions(array, *dimensions);
    if (length > std::min(longest, hardware::maxSize) || !stridesOf(scattered.stretch)) {
        return std::nullopt;
    }
    return scattered;
}

void slideChannelwise(Builder& builder, Compute prototype, const Array& input, TensorId output, const Shape& shape)
{
    const Array result = builder.allocateLike(input, shape);
    const auto scattered = scatteredChannelsOf(input, input.shape.back());
    if (!scattered) {
        if (const auto doubled = builder.doublingOf(input); doubled && mayDouble(prototype, input.shape, shape)) {
            builder.fuse(doubled->resize);
            slideDoubled(builder, prototype, doubled->source, result);
        } else {
            slide(builder, prototype, input, result);
        }
        builder.define(output, result);
        return;
    }
    slide(builder, withChannelsAt(std::move(prototype), scattered->places), scattered->stretch, result);
    std::vector<Axes> dimensions = *dimensionsOf(result);
    dimensions.back() = scattered->depth;
    builder.define(output, withDimensions(result, dimensions));
}

} // namespace weir::lower
