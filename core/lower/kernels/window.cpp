#include "lower/kernels/window.h"

#include "graph/verifier.h"
#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/fewer_kernels.h"
#include "lower/kernels/window_parts.h"

#include <algorithm>

// Each axis is cut into parts that are within the limits (window_parts.h), and there is a kernel for each pair of parts
// in each image of the batch. Before that, images are stacked where no window spans rows, and height and width change
// places where that takes fewer kernels.
namespace weir::lower {
namespace {

using program::KernelKind;

/// With fewer outputs, a kernel takes longer to start than to run.
constexpr int fewestOutputsOfKernel = 256;
/// So many are not worth spare outputs to avoid: those of a sequence, and of its two padded ends.
constexpr int fewKernels = 3;

/// Height and width may change places, since the width has the looser limits. A window that moves along its width
/// alone leaves the height free to count windows.
struct WindowSplit {
    std::vector<WindowPart> rows;
    std::vector<WindowPart> columns;
    bool isTurned = false;
    bool isInPhases = false; ///< Its columns are.

    WindowSplit(const Capabilities& capabilities, KernelKind kind, program::Window window, const Shape& input,
                const Shape& output)
    {
        const auto isStill = [](const program::WindowAxis& axis, int outputs) {
            return axis.taps == 1 && outputs == 1;
        };
        const int tallest = program::hasWeights(kind) ? capabilities.maxFilterHeight : capabilities.maxPoolHeight;
        // Unrolled windows that overlap cannot read a rolling buffer, so rows that fill a kernel stay as they are.
        const bool strides = window.y.taps > 1 && window.y.stride > capabilities.maxStride && output[1] > 1 &&
                             (window.y.extent() <= window.y.stride || output[3] < fewestOutputsOfKernel);
        isTurned =
            (strides && isStill(window.x, output[2])) || (window.y.extent() > tallest && window.x.extent() <= tallest);
        if (isTurned) {
            std::swap(window.y, window.x);
        }
        const int y = isTurned ? 2 : 1;
        rows = partsOf(capabilities, window.y, input[y], output[y], WideStride::Kept);
        columns = partsOf(capabilities, window.x, input[3 - y], output[3 - y],
                          isStill(window.y, output[y]) ? WideStride::Unrolled : WideStride::Split);
    }

    /// For one image.
    [[nodiscard]] std::int64_t kernels(const Capabilities& capabilities) const
    {
        std::int64_t count = 0;
        for (const WindowPart& row : rows) {
            count += row.window.stride > capabilities.maxStride ? row.output.count : 1;
        }
        return count * std::ssize(columns);
    }
};

/// Windows that see only padding give the bias, which a filter of zeros over any data gives too.
Compute biasOnly(Builder& builder, Compute kernel)
{
    const Extent size = kernel.output.size;
    const ElementFormat format{kernel.input().type, kernel.input().zeroPoint};
    const Array any =
        builder.constant(std::vector<std::int64_t>(size.height + size.width), {size.height + size.width}, format);
    kernel.input() = {any.value,       0, {size.height, size.width, 1}, any.elementBytes, any.elementBytes, format.type,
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
    kernel.input().size = {kernel.output.size.width, along.extent(), kernel.input().size.depth};
    kernel.input().strideY = along.stride * kernel.input().strideX;
    std::swap(kernel.output.size.height, kernel.output.size.width);
    kernel.output.strideY = kernel.output.strideX;
    along.stride = 1;
}

/// The columns as one part whose stride stays wide, if the NPU can run that in phases.
std::optional<WindowPart> phasedColumns(Builder& builder, const Compute& kernel, const Array& input,
                                        const Array& output)
{
    const Capabilities& capabilities = builder.capabilities();
    if (!capabilities.phasedKernels.contains(kernel.arithmetic.kind) || builder.avoids(Behaviour::KeptSumsOfWindows)) {
        return std::nullopt;
    }
    const std::vector<WindowPart> parts =
        partsOf(capabilities, kernel.window.x, input.shape[2], output.shape[2], WideStride::Kept);
    const bool isWide = parts.size() == 1 && parts.front().window.stride > capabilities.maxStride;
    return isWide && builder.takes(Alternative::ColumnPhases, input) ? std::optional(parts.front()) : std::nullopt;
}

void slideImage(Builder& builder, const Compute& prototype, const WindowSplit& split, const Array& input,
                const Array& output)
{
    for (const WindowPart& row : split.rows) {
        for (const WindowPart& column : split.columns) {
            Compute kernel = prototype;
            kernel.output = viewOf(sliced(sliced(output, 0, row.output), 1, column.output));
            if (row.input.count == 0 || column.input.count == 0) {
                builder.add(biasOnly(builder, std::move(kernel)));
                continue;
            }
            kernel.input() = viewOf(sliced(sliced(input, 0, row.input), 1, column.input));
            kernel.window = {row.window, column.window};
            if (column.window.stride > builder.capabilities().maxStride && !split.isInPhases) {
                unroll(kernel);
            }
            builder.add(std::move(kernel));
        }
    }
}

Array imageOf(const Array& batch, int index)
{
    return sliced(batch, 0, {index}).reshaped({batch.shape[1], batch.shape[2], batch.shape[3]});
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

void exchangeAxes(Compute& kernel, Array& input, Array& output)
{
    std::swap(kernel.window.y, kernel.window.x);
    if (kernel.filter) {
        kernel.filter = shareFilter(turnedFilter(*kernel.filter));
    }
    input = transposed(input, {0, 2, 1, 3});
    output = transposed(output, {0, 2, 1, 3});
}

/// A sequence with a wide dilation is an image of that width, in which the taps lie one below the other.
void foldDilation(const Capabilities& capabilities, Compute& kernel, Array& input, Array& output)
{
    const bool isRow = kernel.window.x.taps > 1;
    const program::WindowAxis along = isRow ? kernel.window.x : kernel.window.y;
    const program::WindowAxis across = isRow ? kernel.window.y : kernel.window.x;
    const int axis = isRow ? 2 : 1;
    const int width = along.dilation;
    if (along.taps == 1 || width <= capabilities.maxDilation || along.stride > 1 || across.taps > 1 ||
        across.padBefore != 0 || input.shape[3 - axis] > 1 || output.shape[3 - axis] > 1 ||
        along.padBefore % width != 0 || input.shape[axis] % width != 0 || output.shape[axis] % width != 0) {
        return;
    }
    const auto folded = [&](const Array& a) { return Shape{a.shape[0], a.shape[axis] / width, width, a.shape[3]}; };
    const program::Window window{{.taps = along.taps, .padBefore = along.padBefore / width}, {}};
    if (windowFault(capabilities, kernel.arithmetic.kind, window, folded(input), folded(output))) {
        return;
    }
    if (isRow && kernel.filter) {
        kernel.filter = shareFilter(turnedFilter(*kernel.filter));
    }
    kernel.window = window;
    input = input.reshaped(folded(input));
    output = output.reshaped(folded(output));
}

/// Only stripes that follow the order of memory can use rolling buffers.
void followMemory(const Capabilities& capabilities, Compute& kernel, Array& input, Array& output)
{
    const auto isColumnMajor = [](const Array& array) {
        const auto strides = stridesOf(array);
        return strides && (*strides)[1].stride > 0 && (*strides)[1].stride < (*strides)[2].stride;
    };
    const program::Window& window = kernel.window;
    if (isColumnMajor(input) && (isColumnMajor(output) || (output.shape[2] == 1 && output.shape[1] > 1)) &&
        window.x.extent() <= capabilities.maxFilterHeight &&
        std::max(window.y.stride, window.x.stride) <= capabilities.maxStride) {
        exchangeAxes(kernel, input, output);
    }
}

/// Whether known streams show this kernel with an input that the hardware doubles.
bool mayDouble(const Capabilities& capabilities, const Compute& kernel, const Shape& input, const Shape& output)
{
    const program::Window& window = kernel.window;
    const KernelKind kind = kernel.arithmetic.kind;
    const bool isPadded = reachesPadding(window, input, output);
    return window.y.stride * window.x.stride * window.y.dilation * window.x.dilation == 1 &&
           std::max(window.y.taps, window.x.taps) <= capabilities.maxPaddedAverage &&
           capabilities.upscalingKernels.contains(kind) && (kind == KernelKind::AveragePool || !isPadded);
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

Finding windowFault(const Capabilities& capabilities, KernelKind kind, const program::Window& window,
                    const Shape& input, const Shape& output)
{
    if (const int depth = std::max(input[3], output[3]); depth > capabilities.maxSize) {
        return fmt::format("It has {} channels.", depth);
    }
    const WindowSplit split(capabilities, kind, window, input, output);
    const bool stacks = window.y.taps == 1 && window.y.stride == 1;
    const std::int64_t kernels = split.kernels(capabilities) * (stacks ? 1 : input[0]);
    if (kernels > mostKernelsPerOperator) {
        return fmt::format("It would take {} kernels or more.", kernels);
    }
    for (const WindowPart& row : split.rows) {
        for (const WindowPart& column : split.columns) {
            if (Finding finding = graph::extentFault(capabilities, kind, {row.window, column.window})) {
                return finding;
            }
        }
    }
    return std::nullopt;
}

bool isWiderThanKnown(const Capabilities& capabilities, bool conservative, const program::Window& window)
{
    const int widest = capabilities.widestKnownFilter;
    return conservative && widest > 0 && std::max(window.y.extent(), window.x.extent()) > widest;
}

bool reachesPadding(const program::Window& window, const Shape& input, const Shape& output)
{
    return window.y.padBefore > 0 || window.x.padBefore > 0 || window.y.inputSize(output[1]) > input[1] ||
           window.x.inputSize(output[2]) > input[2];
}

void slideWindow(Builder& builder, const Compute& prototype, const Array& input, const Array& output)
{
    Array from = builder.addressable(input).as({prototype.input().type, prototype.input().zeroPoint});
    Array to = output.as({prototype.output.type, prototype.output.zeroPoint});
    stackImages(prototype.window, from, to);
    Compute kernel = prototype;
    foldDilation(builder.capabilities(), kernel, from, to);
    followMemory(builder.capabilities(), kernel, from, to);
    spellOutDilations(builder, kernel, from, to);
    WindowSplit split(builder.capabilities(), kernel.arithmetic.kind, kernel.window, from.shape, to.shape);
    if (split.kernels(builder.capabilities()) > fewKernels && slideWithSpareOutputs(builder, kernel, from, to)) {
        return;
    }
    if (split.isTurned) {
        exchangeAxes(kernel, from, to);
    }
    if (const auto columns = split.columns.size() > 1 ? phasedColumns(builder, kernel, from, to) : std::nullopt) {
        split.columns = {*columns};
        split.isInPhases = true;
    }
    for (int image = 0; image < from.shape[0]; ++image) {
        slideImage(builder, kernel, split, imageOf(from, image), imageOf(to, image));
    }
}

std::vector<int> resultOrderOfWindow(const Array& input)
{
    std::vector<int> order = memoryOrderOf(input);
    const bool interleavesSequences = input.shape[1] == 1 && order.front() != 0 && order.back() == 3;
    return input.shape[0] > 1 && interleavesSequences ? order : std::vector<int>();
}

void slideDoubled(Builder& builder, Compute prototype, const Array& input, const Array& output,
                  program::Upscale upscale)
{
    const Array from = builder.addressable(input).as({prototype.input().type, prototype.input().zeroPoint});
    const Array to = output.as({prototype.output.type, prototype.output.zeroPoint});
    program::Window& window = prototype.window;
    window.upscale = upscale;
    window.y.padAfter = std::max(0, window.y.inputSize(to.shape[1]) - 2 * from.shape[1]);
    window.x.padAfter = std::max(0, window.x.inputSize(to.shape[2]) - 2 * from.shape[2]);
    for (int image = 0; image < from.shape[0]; ++image) {
        prototype.input() = viewOf(imageOf(from, image));
        prototype.output = viewOf(imageOf(to, image));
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
        !seesData(window.x, inner[2], output[2]) ||
        windowFault(builder.capabilities(), prototype.arithmetic.kind, window, inner, output)) {
        return false;
    }
    prototype.window = window;
    input = bordered->inner;
    builder.fuse(bordered->pad);
    return true;
}

std::optional<ScatteredChannels> scatteredChannelsOf(const Capabilities& capabilities, const Array& array, int longest)
{
    auto dimensions = dimensionsOf(array);
    if (!dimensions || array.repeats() || dimensions->back().empty() ||
        dimensions->back() == Axes{{array.shape.back(), array.elementBytes}}) {
        return std::nullopt;
    }
    ScatteredChannels scattered{.depth = dimensions->back()};
    for (const Bytes offset : offsetsAlong(scattered.depth)) {
        scattered.places.push_back(static_cast<int>(offset / array.elementBytes));
    }
    const int length = scattered.places.back() + 1;
    dimensions->back() = {{length, array.elementBytes}};
    scattered.stretch = withDimensions(array, *dimensions);
    if (length > std::min(longest, capabilities.maxSize) || !stridesOf(scattered.stretch)) {
        return std::nullopt;
    }
    return scattered;
}

Array slideChannelwise(Builder& builder, Compute prototype, const Array& input, const Shape& shape)
{
    const auto scattered = scatteredChannelsOf(builder.capabilities(), input, input.shape.back());
    Array result = builder.allocateLike(input, shape, resultOrderOfWindow(input));
    if (!scattered) {
        if (const auto doubled = builder.doublingOf(input);
            doubled && mayDouble(builder.capabilities(), prototype, input.shape, shape)) {
            builder.fuse(doubled->resize);
            slideDoubled(builder, prototype, doubled->source, result);
        } else {
            slideWindow(builder, prototype, input, result);
        }
        return result;
    }
    slideWindow(builder, withChannelsAt(std::move(prototype), scattered->places), scattered->stretch, result);
    std::vector<Axes> dimensions = *dimensionsOf(result);
    dimensions.back() = scattered->depth;
    return withDimensions(result, dimensions);
}

Array doubled(Builder& builder, const Array& input)
{
    const Shape& shape = input.shape;
    Array result = builder.allocateLike(input, {shape[0], 2 * shape[1], 2 * shape[2], shape[3]});
    slideDoubled(builder, rescale().kernel(input.format.raw(), input.format.raw()), input, result);
    builder.noteDoubling(result, input);
    return result;
}

} // namespace weir::lower
