#include "lower/rewrites/moves.h"

#include <algorithm>

// A copy of depth 1 takes as long as one of depth 8, and a burst for every byte. A convolution reads whole runs and
// writes whole runs, and its weights can put each byte anywhere in the run.
namespace weir::lower {
namespace {

/// What a run of bytes costs in SRAM, however short it is.
constexpr std::int64_t burstCycles = 8;
constexpr std::int64_t kernelCycles = 100;
constexpr int shortestGoodRun = 4;
constexpr int longestShuffledRun = 128;
constexpr int mostPlanes = 8;
constexpr std::int64_t mostBands = 16;

/// A move's axes, as those within one output pixel and those from pixel to pixel.
struct Shuffle {
    Lattice pixels;
    Lattice within;
    std::optional<JointAxis> planes; ///< An axis within the pixel whose sources lie far apart: the window's taps.
    int elementBytes = 1;

    [[nodiscard]] int outputs() const
    {
        std::int64_t count = planes ? planes->size : 1;
        for (const JointAxis& axis : within) {
            count *= axis.size;
        }
        return static_cast<int>(count);
    }

    [[nodiscard]] std::int64_t inputs() const
    {
        Bytes span = elementBytes;
        for (const JointAxis& axis : within) {
            span += (axis.size - 1) * axis.strides[Input];
        }
        return span / elementBytes;
    }

    [[nodiscard]] Tiling tiling() const
    {
        Tiling tiling = tilingOf(pixels, {-1, -1, -1});
        if (planes) {
            tiling.loops.push_back(std::exchange(tiling.x, {}));
        }
        return tiling;
    }

    /// In cycles of a U55-128, with the weights and commands read once (docs/hardware/timing.md).
    [[nodiscard]] std::int64_t cost() const
    {
        const Tiling boxes = tiling();
        const std::int64_t depthSteps = ceilDiv(outputs(), 8);
        const std::int64_t macCycles = planes ? 4 * depthSteps * ceilDiv(planes->size, 4) * ceilDiv(inputs(), 8)
                                              : 2 * depthSteps * ceilDiv(inputs(), 32);
        const std::int64_t bursts = 1 + (planes ? planes->size : 1) * ceilDiv(inputs(), planes ? 16 : 32);
        const std::int64_t perPixel = std::max({macCycles * elementBytes, 4 * depthSteps, bursts * burstCycles});
        return boxes.kernels() * (boxes.y.size * boxes.x.size * perPixel + kernelCycles) +
               outputs() * (10 + inputs() / 4);
    }
};

/// Each way to take the innermost axes of the destination as a pixel.
std::vector<Shuffle> shufflesOf(const Move& move)
{
    std::vector<Shuffle> shuffles;
    Shuffle shuffle{.pixels = simplified(move.lattice, Output), .elementBytes = move.elementBytes};
    const auto continuesRun = [&](const JointAxis& axis) {
        return std::abs(axis.strides[Output]) == shuffle.outputs() * move.elementBytes;
    };
    const auto takeBands = [&](JointAxis axis) {
        for (int band = 8; band * shuffle.outputs() <= longestShuffledRun && band < axis.size; ++band) {
            if (axis.size % band == 0) {
                Shuffle& banded = shuffles.emplace_back(shuffle);
                banded.within.push_back({band, axis.strides});
                banded.pixels.back() = {axis.size / band, {axis.strides[Output] * band, axis.strides[Input] * band}};
            }
        }
    };
    while (!shuffle.pixels.empty() && continuesRun(shuffle.pixels.back())) {
        const JointAxis axis = shuffle.pixels.back();
        const bool isFar = axis.strides[Input] * (axis.size - 1) > 2 * longestShuffledRun * move.elementBytes;
        if (axis.strides[Input] <= 4 * move.elementBytes && axis.strides[Output] > 0) {
            takeBands(axis);
        }
        if (axis.size * shuffle.outputs() > longestShuffledRun ||
            (isFar && (shuffle.planes || axis.size > mostPlanes))) {
            break;
        }
        shuffle.pixels.pop_back();
        if (isFar) {
            shuffle.planes = axis;
        } else {
            shuffle.within.push_back(axis);
        }
        shuffles.push_back(shuffle);
    }
    return shuffles;
}

std::vector<Compute> kernelsOfShuffle(const Move& move, const Shuffle& shuffle)
{
    const JointAxis planes = shuffle.planes.value_or(JointAxis{});
    const auto offsetsFor = [&](Role role) {
        Axes axes{{planes.size, role == Input ? shuffle.inputs() * move.elementBytes : planes.strides[role]}};
        for (const JointAxis& axis : shuffle.within) {
            axes.push_back({axis.size, axis.strides[role]});
        }
        return offsetsAlong(axes);
    };
    const std::vector<Bytes> from = offsetsFor(Input);
    const std::vector<Bytes> to = offsetsFor(Output);
    const Bytes first = std::ranges::min(to);
    weights::Filter filter{shuffle.outputs(), 1, static_cast<int>(planes.size), static_cast<int>(shuffle.inputs()), {}};
    const int perOutput = filter.width * filter.inputs;
    filter.values.resize(filter.outputs * perOutput);
    for (std::size_t i = 0; i < from.size(); ++i) {
        filter.values[((to[i] - first) * perOutput + from[i]) / move.elementBytes] = 1;
    }
    Compute kernel = copyingKernel(move, Formula(program::KernelKind::Convolution, {}, program::Rounding::Natural));
    kernel.arithmetic.wideAccumulators = move.elementBytes == 2;
    kernel.output.offset += first;
    kernel.window.x.taps = filter.width;
    kernel.records.resize(filter.outputs);
    kernel.filter = shareFilter(std::move(filter));
    std::vector<Compute> kernels = kernelsOf(shuffle.tiling(), kernel);
    for (Compute& each : kernels) {
        each.output.size.depth = each.filter->outputs;
        each.input.size.depth = each.filter->inputs;
        if (shuffle.planes) {
            each.input.size.width = each.filter->width;
            each.input.strideX = planes.strides[Input];
        }
    }
    return kernels;
}

} // namespace

std::vector<Compute> shufflingKernels(const Move& move)
{
    const int bytes = move.elementBytes;
    const Tiling copies = tilingOf(simplified(move.lattice, Output), {bytes, bytes, bytes});
    if (copies.depth.size >= shortestGoodRun) {
        return {};
    }
    std::int64_t least = copies.kernels() * (copies.y.size * copies.x.size * burstCycles + kernelCycles);
    std::optional<Shuffle> best;
    for (const Shuffle& shuffle : shufflesOf(move)) {
        const bool repeats =
            std::ranges::any_of(shuffle.pixels, [](const JointAxis& axis) { return axis.strides[Input] == 0; });
        if (!repeats && shuffle.inputs() <= 2 * longestShuffledRun && shuffle.cost() < least &&
            shuffle.tiling().kernels() <= std::max(copies.kernels(), mostBands)) {
            least = shuffle.cost();
            best = shuffle;
        }
    }
    return best ? kernelsOfShuffle(move, *best) : std::vector<Compute>();
}

} // namespace weir::lower
