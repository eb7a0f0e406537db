#include "lower/kernels/transposed_convolution.h"

#include "graph/verifier.h"
#include "lower/arrays/filters.h"
#include "lower/kernels/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// One kernel can make all the phases of a row as its channels, which then writes whole rows.
bool mergesColumns(const Capabilities& capabilities, const TransposedAxis& columns, int channels)
{
    if (columns.outputs % columns.stride != 0 || std::int64_t{columns.stride} * channels > capabilities.maxSize) {
        return false;
    }
    const int step = capabilities.granularity.channels;
    int apart = 0;
    for (int phase = 0; phase < columns.stride; ++phase) {
        apart += columns.windowFor({phase, phase + 1}).taps * roundUp(channels, step);
    }
    return columns.windowFor({0, columns.stride}).taps * roundUp(columns.stride * channels, step) <= apart;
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
    const auto& [rows, columns] = axes;
    const int together = mergesColumns(builder.capabilities(), columns, whole.outputs) ? columns.stride : 1;
    for (int row = 0; row < rows.phases(); ++row) {
        for (int column = 0; column < columns.phases(); column += together) {
            const Range phases{column, column + together};
            Compute kernel = prototype;
            kernel.window = {rows.windowFor({row, row + 1}), columns.windowFor(phases)};
            kernel.filter = shareFilter(phaseFilter(whole, axes, row, phases, kernel.window));
            for (int repeat = 1; repeat < together; ++repeat) {
                kernel.records.insert(kernel.records.end(), prototype.records.begin(), prototype.records.end());
            }
            const Array part = sliced(output, 1, rows.outputsOf(row));
            slideWindow(builder, kernel, input,
                        together == 1 ? sliced(part, 2, columns.outputsOf(column))
                                      : part.reshaped({part.shape[0], part.shape[1], part.shape[2] / together,
                                                       part.shape[3] * together}));
        }
    }
}

} // namespace weir::lower
