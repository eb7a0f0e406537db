#include "lower/hardware.h"
#include "lower/operators/families.h"
#include "lower/operators/weighted.h"
#include "model/window.h"

#include <algorithm>

// Outputs that are equal modulo the stride form a small convolution of their own, which multiplies no inserted zeros
// (docs/hardware/lowering.md, section 3.4).
namespace weir::lower {
namespace {

constexpr Weighted transposedOperands{.data = 2, .weights = 1, .bias = 3};

/// One axis of a transposed convolution.
struct Spread {
    int taps;
    int stride;
    int outputs;
    int padding;

    Spread(int kernelTaps, int kernelStride, int outputCount, PaddingMode mode)
        : taps(kernelTaps), stride(kernelStride), outputs(outputCount),
          padding(padAxis(outputs, {taps, stride}, mode).before)
    {
    }

    /// The tap that joins the outputs of a phase to the input `distance` after their own, if it is in the kernel.
    [[nodiscard]] std::optional<int> tapAt(int phase, int distance) const
    {
        const int tap = phase + padding - distance * stride;
        return tap >= 0 && tap < taps ? std::optional(tap) : std::nullopt;
    }

    /// The stride-1 window that serves these phases. A phase without taps gets one, of zeros.
    [[nodiscard]] program::WindowAxis windowFor(Range phases) const
    {
        Range distances;
        for (int phase = phases.begin; phase < phases.end; ++phase) {
            for (int distance = (phase + padding) / stride; tapAt(phase, distance); --distance) {
                distances = distances.hull({distance, distance + 1});
            }
        }
        return distances.empty() ? program::WindowAxis{}
                                 : program::WindowAxis{.taps = distances.size(), .padBefore = -distances.begin};
    }

    [[nodiscard]] int phases() const { return std::min(stride, outputs); }
    [[nodiscard]] Run outputsOf(int phase) const { return {phase, ceilDiv(outputs - phase, stride), stride}; }
};

std::pair<Spread, Spread> spreadsOf(const Site& site)
{
    const Options& options = site.op.options;
    const Shape& filter = site.input(1).shape;
    const Shape& output = site.output().shape;
    return {{filter[1], options.strideHeight, output[1], options.padding},
            {filter[2], options.strideWidth, output[2], options.padding}};
}

/// One kernel can make all the phases of a row as its channels, which then writes whole rows.
bool mergesColumns(const Spread& columns, int channels)
{
    if (columns.outputs % columns.stride != 0 || std::int64_t{columns.stride} * channels > hardware::maxSize) {
        return false;
    }
    int apart = 0;
    for (int phase = 0; phase < columns.stride; ++phase) {
        apart += columns.windowFor({phase, phase + 1}).taps * roundUp(channels, 8);
    }
    return columns.windowFor({0, columns.stride}).taps * roundUp(columns.stride * channels, 8) <= apart;
}

weights::Filter phaseFilter(const weights::Filter& whole, const std::pair<Spread, Spread>& spreads, int row,
                            Range columns, const program::Window& window)
{
    weights::Filter filter{whole.outputs * columns.size(), window.y.taps, window.x.taps, whole.inputs, {}};
    for (int output = 0; output < filter.outputs; ++output) {
        for (int position = 0; position < filter.height * filter.width; ++position) {
            const auto y = spreads.first.tapAt(row, position / filter.width - window.y.padBefore);
            const auto x = spreads.second.tapAt(columns.begin + output / whole.outputs,
                                                position % filter.width - window.x.padBefore);
            filter.values.resize(filter.values.size() + filter.inputs);
            if (y && x) {
                const int tap = (output % whole.outputs * whole.height + *y) * whole.width + *x;
                std::copy_n(&whole.values[tap * whole.inputs], whole.inputs, filter.values.end() - filter.inputs);
            }
        }
    }
    return filter;
}

void lowerTransposeConv(Builder& builder, const Site& site)
{
    const Shape& shape = site.input(1).shape;
    const weights::Filter whole{shape[0], shape[1], shape[2], shape[3], centredValuesOf(site.input(1))};
    const Compute prototype = transposedOperands.kernel(site, whole.outputs);
    const auto spreads = spreadsOf(site);
    const auto& [rows, columns] = spreads;
    const Array input = builder.addressable(builder.arrayOf(site.op.input(2)));
    const Array output = builder.produce(site.op.outputs[0]);
    const int together = mergesColumns(columns, whole.outputs) ? columns.stride : 1;
    for (int row = 0; row < rows.phases(); ++row) {
        for (int column = 0; column < columns.phases(); column += together) {
            const Range phases{column, column + together};
            Compute kernel = prototype;
            kernel.window = {rows.windowFor({row, row + 1}), columns.windowFor(phases)};
            kernel.filter = shareFilter(phaseFilter(whole, spreads, row, phases, kernel.window));
            for (int repeat = 1; repeat < together; ++repeat) {
                kernel.records.insert(kernel.records.end(), prototype.records.begin(), prototype.records.end());
            }
            const Array part = sliced(output, 1, rows.outputsOf(row));
            slide(builder, kernel, input,
                  together == 1 ? sliced(part, 2, columns.outputsOf(column))
                                : part.reshaped({part.shape[0], part.shape[1], part.shape[2] / together,
                                                 part.shape[3] * together}));
        }
    }
}

Finding phaseFault(const Site& site)
{
    const auto [rows, columns] = spreadsOf(site);
    const std::int64_t kernels = std::int64_t{rows.phases()} * columns.phases() * site.output().shape[0];
    if (kernels > mostKernelsPerOperator) {
        return fmt::format("It would take {} kernels.", kernels);
    }
    const int depth = std::max(site.input(2).shape[3], site.output().shape[3]);
    program::Window widest{rows.windowFor({0, rows.phases()}), columns.windowFor({0, columns.phases()})};
    widest.y.padAfter = widest.y.taps - 1;
    widest.x.padAfter = widest.x.taps - 1;
    return depth > hardware::maxSize ? fmt::format("It has {} channels.", depth)
                                     : extentFault(program::KernelKind::Convolution, widest);
}

} // namespace

std::vector<Rule> transposeConvRules()
{
    std::vector<Condition> conditions = transposedOperands.conditions();
    conditions.push_back(constantInputs("The output's shape", {0}));
    conditions.push_back(filterFits(phaseFault));
    return {{{OpCode::TransposeConv},
             "A small convolution for each phase of the stride, which may be of any size. No inserted zeros are "
             "multiplied.",
             conditions,
             lowerTransposeConv}};
}

} // namespace weir::lower
