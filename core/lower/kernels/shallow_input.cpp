#include "lower/kernels/shallow_input.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// Beyond this depth the MAC array is well filled, and zeros in the weights would cost more than they save.
constexpr int deepestFolded = 16;

/// The window's columns once `factor` columns of the input count as one.
program::WindowAxis foldedColumns(const program::WindowAxis& axis, int factor)
{
    const int padBefore = ceilDiv(axis.padBefore, factor);
    const int taps = ceilDiv(axis.extent() + padBefore * factor - axis.padBefore, factor);
    return {.taps = taps, .stride = axis.stride / factor, .padBefore = padBefore};
}

/// Steps of the MAC array for each output, in the better of the two weight orders.
int macSteps(const npu::Granularity& units, int taps, int depth, int elementBytes)
{
    // Wider elements leave room for fewer channels in a step, or else for fewer taps.
    const int channelShare = units.partKernelCountsBytes ? elementBytes : 1;
    return std::min(taps * ceilDiv(depth, units.depthFirstBytes / elementBytes),
                    ceilDiv(taps, units.partKernelTapBytes * channelShare / elementBytes) *
                        ceilDiv(depth, units.channels / channelShare));
}

struct Fold {
    int factor = 1;
    int steps = 0;
};

Fold bestFold(const Capabilities& capabilities, const program::Window& window, const Array& input, const Shape& output)
{
    const int outputColumns = output[2];
    const int width = input.shape[2];
    const int depth = input.shape[3];
    Fold best{1, macSteps(capabilities.granularity, window.y.taps * window.x.taps, depth, input.elementBytes)};
    if ((*stridesOf(input))[2].stride != depth * input.elementBytes || outputColumns == 1 || window.x.padBefore < 0) {
        return best;
    }
    const bool mustFold = window.x.stride > capabilities.maxStride && window.x.taps > 1;
    const int deepest = mustFold ? capabilities.maxSize : deepestFolded;
    for (int factor = 2; factor <= window.x.stride && factor * depth <= deepest; ++factor) {
        const program::WindowAxis columns = foldedColumns(window.x, factor);
        const int usable = roundDown(width, factor);
        const int steps =
            macSteps(capabilities.granularity, window.y.taps * columns.taps, factor * depth, input.elementBytes);
        if (window.x.stride % factor == 0 && columns.stride <= capabilities.maxStride &&
            (steps < best.steps || (mustFold && best.factor == 1)) &&
            (usable == width || window.x.inputSize(outputColumns) <= usable) &&
            // Folding spells a dilation out, which can make the window too large.
            !windowFault(capabilities, program::KernelKind::Convolution, {window.y, columns},
                         {input.shape[0], input.shape[1], width / factor, factor * depth}, output)) {
            best = {factor, steps};
        }
    }
    return best;
}

/// In steps of the MAC array. The output stage takes as long as two.
std::int64_t workOf(const npu::Granularity& units, const Shape& output, int steps)
{
    return std::int64_t{productOf(output, 0, 3)} * ceilDiv(output[3], units.channels) * std::max(steps, 2);
}

} // namespace

void foldWidthIntoDepth(const Capabilities& capabilities, ConvolutionOperands& operands)
{
    auto& [window, filter, input, output] = operands;
    const int factor = bestFold(capabilities, window, input, output).factor;
    if (factor == 1) {
        return;
    }
    const program::WindowAxis columns = foldedColumns(window.x, factor);
    const int shift = columns.padBefore * factor - window.x.padBefore;
    weights::Filter folded{filter.outputs, filter.height, columns.taps, filter.inputs * factor, {}};
    folded.values.resize(std::size_t{1} * folded.outputs * folded.height * folded.width * folded.inputs);
    for (int row = 0; row < filter.outputs * filter.height; ++row) {
        for (int tap = 0; tap < filter.width; ++tap) {
            const int column = row * columns.taps * factor + shift + tap * window.x.dilation;
            std::copy_n(&filter.values[(row * filter.width + tap) * filter.inputs], filter.inputs,
                        &folded.values[column * filter.inputs]);
        }
    }
    const int width = input.shape[2] / factor;
    input = sliced(input, 2, {0, width * factor}).reshaped({input.shape[0], input.shape[1], width, folded.inputs});
    window.x = columns;
    filter = std::move(folded);
}

void unfoldColumns(Builder& builder, ConvolutionOperands& operands)
{
    constexpr std::int64_t kernelWork = 500;
    const Capabilities& capabilities = builder.capabilities();
    auto& [window, filter, input, output] = operands;
    const int depth = filter.width * filter.inputs;
    const Shape unfolded{input.shape[0], input.shape[1], output[2], depth};
    const program::Window across{{}, window.x};
    const program::Window down{window.y, {}};
    const std::int64_t before =
        workOf(capabilities.granularity, output, bestFold(capabilities, window, input, output).steps);
    const std::int64_t after =
        workOf(capabilities.granularity, unfolded, bestFold(capabilities, across, input, unfolded).steps) + kernelWork +
        workOf(capabilities.granularity, output,
               macSteps(capabilities.granularity, filter.height, depth, input.elementBytes));
    const bool takesLittleRoom = 2 * elementsOf(unfolded) <= elementsOf(output);
    if (depth > deepestFolded || !takesLittleRoom || window.x.stride > capabilities.maxStride ||
        3 * after > 2 * before ||
        windowFault(capabilities, program::KernelKind::Convolution, across, input.shape, unfolded) ||
        windowFault(capabilities, program::KernelKind::Convolution, down, unfolded, output)) {
        return;
    }
    if (std::max(window.y.dilation, window.x.dilation) > capabilities.maxDilation &&
        builder.takes(Alternative::FoldedColumns, elementsOf(unfolded) * input.elementBytes)) {
        return;
    }
    if (builder.takes(Alternative::AsStated, input)) {
        return;
    }
    ConvolutionOperands copy{
        across, {depth, 1, filter.width, filter.inputs, std::vector<std::int16_t>(depth * depth)}, input, unfolded};
    for (int channel = 0; channel < depth; ++channel) {
        copy.filter.values[channel * depth + channel] = 1;
    }
    foldWidthIntoDepth(capabilities, copy);
    Compute kernel =
        KernelSpec(program::KernelKind::Convolution, {}, program::Rounding::Natural).kernel(input.format, input.format);
    kernel.window = copy.window;
    kernel.filter = shareFilter(std::move(copy.filter));
    kernel.records.resize(depth);
    input = builder.allocateLike(input, unfolded);
    slideWindow(builder, kernel, copy.input, input);
    window = down;
    filter.width = 1;
    filter.inputs = depth;
}

} // namespace weir::lower
