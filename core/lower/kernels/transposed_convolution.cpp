#include "lower/kernels/transposed_convolution.h"

#include "graph/verifier.h"
#include "lower/arrays/filters.h"
#include "lower/kernels/fewer_kernels.h"
#include "lower/kernels/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// One kernel can make all the phases of a row as its channels, which then writes whole rows.
bool mergesColumns(Builder& builder, const TransposedAxis& columns, const Array& output)
{
    const Capabilities& capabilities = builder.capabilities();
    const int channels = output.shape[3];
    const bool hasDenseRows = (*stridesOf(output))[2].stride == channels * output.elementBytes;
    if (columns.stride == 1 || columns.outputs < columns.stride || !hasDenseRows ||
        std::int64_t{columns.stride} * channels > capabilities.maxSize) {
        return false;
    }
    const int step = capabilities.granularity.channels;
    const int mergedTaps = columns.windowFor({0, columns.stride}).taps;
    int taps = 0;
    for (int phase = 0; phase < columns.stride; ++phase) {
        taps += columns.windowFor({phase, phase + 1}).taps;
    }
    if (columns.outputs % columns.stride == 0 &&
        mergedTaps * roundUp(columns.stride * channels, step) <= taps * roundUp(channels, step)) {
        return mergedTaps * columns.stride == taps || !builder.takes(Alternative::ColumnsApart, output);
    }
    const bool writesShortRuns = channels * output.elementBytes <= 2 * capabilities.granularity.burstBytes;
    return writesShortRuns && builder.takes(Alternative::WholeRows, output);
}

weights::Filter phaseFilter(const weights::Filter& whole, const std::pair<TransposedAxis, TransposedAxis>& axes,
                            int row, Range columns, const program::Window& window)
{
    weights::Filter filter{whole.outputs * columns.size(), window.y.taps, window.x.taps, whole.inputs, {}};
    for (int output = 0; output < filter.outputs; ++output) {
        for (int position = 0; position < filter.height * filter.width; ++position) {
            const auto y = axes.first.tapAt(row, position / filter.width - window.y.padBefore);
            const auto x =
                axes.second.tapAt(columns.begin + output / whole.outputs, position % filter.width - window.x.padBefore);
            filter.values.resize(filter.values.size() + filter.inputs);
            if (y && x) {
                const int tap = (output % whole.outputs * whole.height + *y) * whole.width + *x;
                std::copy_n(&whole.values[tap * whole.inputs], whole.inputs, filter.values.end() - filter.inputs);
            }
        }
    }
    return filter;
}

/// Emits one kernel over an input that the hardware doubles with zeros. False unless the builder takes that way.
bool convolveOverZeros(Builder& builder, Compute kernel, const weights::Filter& whole,
                       const std::pair<TransposedAxis, TransposedAxis>& axes, const Array& input, const Array& output)
{
    const auto windowOf = [](const TransposedAxis& axis) {
        return program::WindowAxis{.taps = axis.taps, .padBefore = axis.taps - 1 - axis.padding};
    };
    const auto suits = [&](const TransposedAxis& axis, int inputs) {
        return (axis.stride == 2 || (inputs == 1 && axis.outputs == 1)) && axis.padding >= 0 &&
               axis.padding < axis.taps && axis.taps <= builder.capabilities().maxPaddedAverage &&
               windowOf(axis).inputSize(axis.outputs) < 2 * inputs + axis.taps;
    };
    // With few products for each output, the zeros take less time than reading the input again from DRAM.
    constexpr int fewProducts = 1024;
    const bool mayGain =
        output.bytes() <= largestOutputOfOneKernel || whole.height * whole.width * whole.inputs <= fewProducts;
    if (!builder.capabilities().insertsZeros || !mayGain || !suits(axes.first, input.shape[1]) ||
        !suits(axes.second, input.shape[2]) || !builder.takes(Alternative::OneKernel, output)) {
        return false;
    }
    const int taps = whole.height * whole.width;
    weights::Filter reversed = whole;
    for (int tap = 0; tap < whole.outputs * taps; ++tap) {
        std::copy_n(&whole.values[tap * whole.inputs], whole.inputs,
                    &reversed.values[(tap - tap % taps + taps - 1 - tap % taps) * whole.inputs]);
    }
    kernel.window = {windowOf(axes.first), windowOf(axes.second)};
    kernel.filter = shareFilter(std::move(reversed));
    slideDoubled(builder, kernel, input, output, program::Upscale::Zeros);
    return true;
}

} // namespace

Finding transposedConvolutionFault(const Capabilities& capabilities,
                                   const std::pair<TransposedAxis, TransposedAxis>& axes, const Shape& input,
                                   const Shape& output)
{
    const auto& [rows, columns] = axes;
    const std::int64_t kernels = std::int64_t{rows.phases()} * columns.phases() * output[0];
    if (kernels > mostKernelsPerOperator) {
        return fmt::format("It would take {} kernels.", kernels);
    }
    const int depth = std::max(input[3], output[3]);
    program::Window widest{rows.windowFor({0, rows.phases()}), columns.windowFor({0, columns.phases()})};
    widest.y.padAfter = widest.y.taps - 1;
    widest.x.padAfter = widest.x.taps - 1;
    return depth > capabilities.maxSize ? fmt::format("It has {} channels.", depth)
                                        : graph::extentFault(capabilities, program::KernelKind::Convolution, widest);
}

void convolveTransposed(Builder& builder, const Compute& prototype, const weights::Filter& whole,
                        const std::pair<TransposedAxis, TransposedAxis>& axes, const Array& input, const Array& output)
{
    if (convolveOverZeros(builder, prototype, whole, axes, input, output)) {
        return;
    }
    const TransposedAxis& rows = axes.first;
    const TransposedAxis& columns = axes.second;
    // In whole strides.
    const int merged = mergesColumns(builder, columns, output) ? columns.outputs / columns.stride : 0;
    for (int row = 0; row < rows.phases(); ++row) {
        const auto emit = [&](Range phases, int skipped, const Array& part) {
            Compute kernel = prototype;
            kernel.window = {rows.windowFor({row, row + 1}), columns.windowFor(phases)};
            kernel.filter = shareFilter(phaseFilter(whole, axes, row, phases, kernel.window));
            kernel.window.x.padBefore -= skipped;
            for (int repeat = 1; repeat < phases.size(); ++repeat) {
                kernel.records.insert(kernel.records.end(), prototype.records.begin(), prototype.records.end());
            }
            slideWindow(builder, kernel, input, part);
        };
        const Array part = sliced(output, 1, rows.outputsOf(row));
        if (merged > 0) {
            emit({0, columns.stride}, 0,
                 sliced(part, 2, {0, merged * columns.stride})
                     .reshaped({part.shape[0], part.shape[1], merged, part.shape[3] * columns.stride}));
        }
        for (int column = 0; column < columns.phases(); ++column) {
            if (const Slice all = columns.outputsOf(column); all.count > merged) {
                emit({column, column + 1}, merged,
                     sliced(part, 2, {column + merged * all.step, all.count - merged, all.step}));
            }
        }
    }
}

} // namespace weir::lower
