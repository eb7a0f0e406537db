#include "lower/arrays/filters.h"
#include "lower/passes/moves_to_kernels.h"
#include "weights/records.h"

#include <algorithm>

// A copy of depth 1 takes as long as a deeper one, and a burst for every byte. A convolution reads whole runs and
// writes whole runs, and its weights can put each byte anywhere in the run. Each way of taking the innermost loops as
// one pixel is costed, and the cheapest is used if it beats the plain copy.
namespace weir::lower {
namespace {

constexpr int shortestGoodRun = 4;
constexpr int longestShuffledRun = 128;
constexpr int mostTaps = 8;
constexpr std::int64_t mostBands = 16;

/// A move's axes, as those within one output pixel and those from pixel to pixel.
struct Shuffle {
    LoopNest pixels;
    LoopNest within;
    std::optional<Loop> taps; ///< An axis within the pixel whose sources lie far apart: the window's taps.
    int elementBytes = 1;

    [[nodiscard]] int outputs() const
    {
        std::int64_t count = taps ? taps->size : 1;
        for (const Loop& axis : within) {
            count *= axis.size;
        }
        return static_cast<int>(count);
    }

    [[nodiscard]] std::int64_t inputs() const
    {
        Bytes span = elementBytes;
        for (const Loop& axis : within) {
            span += (axis.size - 1) * axis.strides[Input];
        }
        return span / elementBytes;
    }

    [[nodiscard]] Tiling tiling(const Capabilities& capabilities) const
    {
        Tiling tiling = tilingOf(capabilities, pixels, {-1, -1, -1});
        if (taps) {
            tiling.loops.push_back(std::exchange(tiling.x, {}));
        }
        return tiling;
    }

    /// Roughly, in cycles, with the weights and commands read once (docs/hardware/timing.md).
    [[nodiscard]] std::int64_t cost(const Capabilities& capabilities) const
    {
        const npu::Granularity& units = capabilities.granularity;
        const Tiling boxes = tiling(capabilities);
        const std::int64_t depthSteps = ceilDiv(outputs(), units.channels);
        const std::int64_t macCycles =
            taps ? 4 * depthSteps * ceilDiv(taps->size, units.partKernelTapBytes) * ceilDiv(inputs(), units.channels)
                 : 2 * depthSteps * ceilDiv(inputs(), units.depthFirstBytes);
        const std::int64_t bursts = 1 + (taps ? taps->size : 1) * ceilDiv(inputs(), units.burstBytes / (taps ? 2 : 1));
        const std::int64_t perPixel = std::max({macCycles * elementBytes, 4 * depthSteps, bursts * units.burstCycles});
        return boxes.kernels() * (boxes.y.size * boxes.x.size * perPixel + units.kernelCycles) +
               outputs() * (weights::recordBytes + inputs() / 4);
    }
};

/// Each way to take the innermost axes of the destination as a pixel.
std::vector<Shuffle> shufflesOf(const Move& move)
{
    std::vector<Shuffle> shuffles;
    Shuffle shuffle{.pixels = simplified(move.nest, Output), .elementBytes = move.elementBytes};
    const auto continuesRun = [&](const Loop& axis) {
        return std::abs(axis.strides[Output]) == shuffle.outputs() * move.elementBytes;
    };
    const auto takeBands = [&](Loop axis) {
        for (int band = 8; band * shuffle.outputs() <= longestShuffledRun && band < axis.size; ++band) {
            if (axis.size % band == 0) {
                Shuffle& banded = shuffles.emplace_back(shuffle);
                banded.within.push_back({band, axis.strides});
                banded.pixels.back() = {axis.size / band, {axis.strides[Output] * band, axis.strides[Input] * band}};
            }
        }
    };
    while (!shuffle.pixels.empty() && continuesRun(shuffle.pixels.back())) {
        const Loop axis = shuffle.pixels.back();
        const bool isFar = axis.strides[Input] * (axis.size - 1) > 2 * longestShuffledRun * move.elementBytes;
        if (axis.strides[Input] <= 4 * move.elementBytes && axis.strides[Output] > 0) {
            takeBands(axis);
        }
        if (axis.size * shuffle.outputs() > longestShuffledRun || (isFar && (shuffle.taps || axis.size > mostTaps))) {
            break;
        }
        shuffle.pixels.pop_back();
        if (isFar) {
            shuffle.taps = axis;
        } else {
            shuffle.within.push_back(axis);
        }
        shuffles.push_back(shuffle);
    }
    return shuffles;
}

std::vector<Compute> kernelsOfShuffle(const Capabilities& capabilities, const Move& move, const Shuffle& shuffle)
{
    const Loop taps = shuffle.taps.value_or(Loop{});
    const auto offsetsFor = [&](OperandRole role) {
        Axes axes{{taps.size, role == Input ? shuffle.inputs() * move.elementBytes : taps.strides[role]}};
        for (const Loop& axis : shuffle.within) {
            axes.push_back({axis.size, axis.strides[role]});
        }
        return offsetsAlong(axes);
    };
    const std::vector<Bytes> from = offsetsFor(Input);
    const std::vector<Bytes> to = offsetsFor(Output);
    const Bytes first = std::ranges::min(to);
    weights::Filter filter{shuffle.outputs(), 1, static_cast<int>(taps.size), static_cast<int>(shuffle.inputs()), {}};
    const int perOutput = filter.width * filter.inputs;
    filter.values.resize(filter.outputs * perOutput);
    for (std::size_t i = 0; i < from.size(); ++i) {
        filter.values[((to[i] - first) * perOutput + from[i]) / move.elementBytes] = 1;
    }
    Compute kernel = copyingKernel(move, KernelSpec(program::KernelKind::Convolution, {}, program::Rounding::Natural));
    kernel.arithmetic.wideAccumulators = move.elementBytes == 2;
    kernel.output.offset += first;
    kernel.window.x.taps = filter.width;
    kernel.records.resize(filter.outputs);
    kernel.filter = shareFilter(std::move(filter));
    std::vector<Compute> kernels = kernelsOf(shuffle.tiling(capabilities), kernel);
    for (Compute& each : kernels) {
        each.output.size.depth = each.filter->outputs;
        each.input().size.depth = each.filter->inputs;
        if (shuffle.taps) {
            each.input().size.width = each.filter->width;
            each.input().strideX = taps.strides[Input];
        }
    }
    return kernels;
}

/// The cheapest shuffle, if any beats the plain copy, and the cycles of the better of the two.
std::pair<std::optional<Shuffle>, std::int64_t> bestShuffleOf(const Capabilities& capabilities, const Move& move)
{
    const int bytes = move.elementBytes;
    const Tiling copies = tilingOf(capabilities, simplified(move.nest, Output), {bytes, bytes, bytes});
    const npu::Granularity& units = capabilities.granularity;
    std::int64_t least = copies.kernels() * (copies.y.size * copies.x.size * units.burstCycles + units.kernelCycles);
    std::optional<Shuffle> best;
    for (const Shuffle& shuffle : copies.depth.size < shortestGoodRun ? shufflesOf(move) : std::vector<Shuffle>()) {
        const bool repeats =
            std::ranges::any_of(shuffle.pixels, [](const Loop& axis) { return axis.strides[Input] == 0; });
        if (!repeats && shuffle.inputs() <= 2 * longestShuffledRun && shuffle.cost(capabilities) < least &&
            shuffle.tiling(capabilities).kernels() <= std::max(copies.kernels(), mostBands)) {
            least = shuffle.cost(capabilities);
            best = shuffle;
        }
    }
    return {best, least};
}

} // namespace

std::vector<Compute> shufflingKernels(const Capabilities& capabilities, const Move& move)
{
    const std::optional<Shuffle> best = bestShuffleOf(capabilities, move).first;
    return best ? kernelsOfShuffle(capabilities, move, *best) : std::vector<Compute>();
}

std::int64_t cyclesOfShuffle(const Capabilities& capabilities, const Move& move)
{
    return bestShuffleOf(capabilities, move).second;
}

} // namespace weir::lower
