#include "lower/kernels/pooling.h"

#include "lower/kernels/convolution.h"
#include "lower/kernels/window.h"

#include <algorithm>
#include <bit>

namespace weir::lower {
namespace {

/// How many real inputs each window covers along one axis.
std::vector<std::int64_t> coveredAlong(const program::WindowAxis& axis, int inputs, int outputs)
{
    requireRoomFor(outputs, 4 * sizeof(std::int64_t));
    std::vector<std::int64_t> counts;
    for (int output = 0; output < outputs; ++output) {
        const int start = output * axis.stride - axis.padBefore;
        counts.push_back(Range{start, start + axis.taps}.intersection({0, inputs}).size());
    }
    return counts;
}

/// Where windows leave gaps between them, the columns under each as the channels of one pixel, if that fills a burst.
std::optional<Array> columnsUnderWindows(const Capabilities& capabilities, const Array& input,
                                         const program::WindowAxis& axis, int outputs)
{
    const bool staysInside = axis.padBefore == 0 && (outputs - 1) * axis.stride + axis.taps <= input.shape[2];
    if (axis.taps >= axis.stride || !staysInside || !input.isDense() ||
        Bytes{axis.taps} * input.shape[3] * input.elementBytes < capabilities.granularity.burstBytes) {
        return std::nullopt;
    }
    std::vector<Axes> dimensions = *dimensionsOf(input);
    dimensions[2] = {{outputs, Bytes{axis.stride} * input.shape[3] * input.elementBytes}};
    dimensions[3] = {{std::int64_t{axis.taps} * input.shape[3], input.elementBytes}};
    return withDimensions(input, dimensions);
}

} // namespace

bool takesAxesInTurn(const Capabilities& capabilities, const program::Window& window, const Shape& input,
                     const Shape& output)
{
    constexpr program::KernelKind kind = program::KernelKind::MaxPool;
    return std::max(window.y.stride, window.x.stride) > capabilities.maxStride && output[1] > 1 && output[2] > 1 &&
           input[2] * input[3] <= capabilities.maxSize &&
           !windowFault(capabilities, kind, {window.y, {}}, {input[0], input[1], 1, 1}, {input[0], output[1], 1, 1}) &&
           !windowFault(capabilities, kind, {{}, window.x}, {input[0] * output[1], 1, input[2], 1},
                        {input[0] * output[1], 1, output[2], 1});
}

void poolAxesInTurn(Builder& builder, Compute kernel, const Array& input, const Array& output)
{
    const program::Window window = kernel.window;
    const Shape& in = input.shape;
    const Shape& out = output.shape;
    constexpr int fewColumns = 4;
    if (out[2] <= fewColumns && !windowFault(builder.capabilities(), kernel.arithmetic.kind, window, in, out) &&
        builder.takes(Alternative::NoPartialResults, input)) {
        slideWindow(builder, kernel, input, output);
        return;
    }
    if (window.x.taps == 1 && !windowFault(builder.capabilities(), kernel.arithmetic.kind, window, in, out)) {
        slideWindow(builder, kernel, input, output);
        return;
    }
    if (const std::optional<Array> covered = columnsUnderWindows(builder.capabilities(), input, window.x, out[2])) {
        const Array rows = builder.allocateLike(input, {in[0], out[1], out[2], covered->shape[3]});
        kernel.window = {window.y, {}};
        slideWindow(builder, kernel, *covered, rows);
        const int pixels = in[0] * out[1] * out[2];
        kernel.window = {{}, {.taps = window.x.taps, .stride = window.x.taps}};
        slideWindow(builder, kernel, rows.reshaped({1, 1, pixels * window.x.taps, in[3]}),
                    output.reshaped({1, 1, pixels, in[3]}));
        return;
    }
    const Array rows = builder.allocateLike(input, {in[0], out[1], 1, in[2] * in[3]});
    kernel.window = {window.y, {}};
    slideWindow(builder, kernel, input.reshaped({in[0], in[1], 1, in[2] * in[3]}), rows);

    // If the windows tile each row, all rows make one long line.
    const bool tiles = window.x.taps <= window.x.stride && window.x.padBefore == 0 && out[2] * window.x.stride == in[2];
    const int lines = tiles ? 1 : in[0] * out[1];
    const int joined = in[0] * out[1] / lines;
    kernel.window = {{}, window.x};
    slideWindow(builder, kernel, rows.reshaped({lines, 1, joined * in[2], in[3]}),
                output.reshaped({lines, 1, joined * out[2], in[3]}));
}

DivisorMap::DivisorMap(const program::Window& window, const Shape& input, const Shape& output)
    : rows(coveredAlong(window.y, input[1], output[1])), columns(coveredAlong(window.x, input[2], output[2])),
      shift(29 + std::bit_width(static_cast<std::uint64_t>(std::ranges::min(rows) * std::ranges::min(columns))))
{
    requireRoomFor(std::ssize(rows) * std::ssize(columns), sizeof(std::int64_t));
}

bool DivisorMap::isExact(int bits) const
{
    const std::int64_t largest = std::ranges::max(rows) * std::ranges::max(columns);
    return largest * largest < std::int64_t{1} << (shift - bits - 1);
}

void averageThroughSums(Builder& builder, const program::Window& window, const Array& input, const Array& output,
                        ValueRange clamp)
{
    const Array sums = builder.allocate(output.shape, plainInt32);
    slideWindow(builder, summingKernel(window, output.shape[3], input.format, plainInt32), input, sums);
    const DivisorMap map(window, input.shape, output.shape);
    std::vector<std::int64_t> multipliers;
    for (const std::int64_t rows : map.rows) {
        for (const std::int64_t columns : map.columns) {
            multipliers.push_back((std::int64_t{1} << map.shift) / (rows * columns) + 1);
        }
    }
    applyInto(builder,
              KernelSpec(program::KernelKind::Mul, {1, map.shift}, program::Rounding::Natural).clampedTo(clamp), sums,
              builder.constant(multipliers, {output.shape[1], output.shape[2], 1}, plainInt32), output);
}

std::optional<Array> averageOverBorder(Builder& builder, const Compute& average, Array input, const Shape& output)
{
    const auto bordered = builder.borderOf(input);
    const program::Window& window = average.window;
    const std::int64_t count = std::int64_t{window.y.taps} * window.x.taps;
    if (!bordered || reachesPadding(window, input.shape, output) || count > builder.capabilities().maxFilterArea ||
        isWiderThanKnown(builder.capabilities(), builder.avoids(Behaviour::LargeWindow), window) ||
        (input.elementBytes > 1 && bordered->fill != 0)) {
        return std::nullopt;
    }
    Compute kernel = summingKernel(
        window, input.shape[3], {input.format.type, bordered->fill}, {average.output.type, average.output.zeroPoint},
        {count * (bordered->fill - average.input().zeroPoint), average.arithmetic.outputScale});
    kernel.arithmetic.activation = average.arithmetic.activation;
    if (!foldBorder(builder, kernel, input, output, [](int) { return true; })) {
        return std::nullopt;
    }
    return slideChannelwise(builder, std::move(kernel), input, output);
}

} // namespace weir::lower
