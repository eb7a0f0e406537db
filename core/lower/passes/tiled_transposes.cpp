#include "lower/arrays/filters.h"
#include "lower/passes/moves_to_kernels.h"
#include "weights/records.h"

#include <algorithm>

// A plain copy that changes the innermost axis takes a whole burst for each element. So the two axes are cut into
// tiles, and a convolution with weights of 0 and 1 transposes each: its input channels are a run of the source, and its
// taps are the runs that lie side by side in the destination. If a tile spans all of the destination's axis, it is
// written in its place. Otherwise the tiles go to a value of their own, and a copy takes their runs from there.
//
//     [C, H*W] -> tiles of [8 pixels, 16 channels] -> [H*W, C]
namespace weir::lower {
namespace {

constexpr int longestTileSide = 48;
constexpr int mostTileElements = 384;
constexpr int usualTileSide = 8;
constexpr std::int64_t mostTileKernels = 256;

/// The axes of a move: the source's innermost, the destination's, and the others.
struct TurnedAxes {
    Loop along;
    Loop across;
    LoopNest others;
};

std::optional<TurnedAxes> turnedAxesOf(const Move& move)
{
    LoopNest nest = simplified(move.nest, Output);
    const auto isForward = [](const Loop& axis) { return axis.strides[Input] > 0 && axis.strides[Output] > 0; };
    const auto along = std::ranges::find(nest, move.elementBytes, [](const Loop& axis) { return axis.strides[Input]; });
    if (move.elementBytes > 2 || !std::ranges::all_of(nest, isForward) || along == nest.end() ||
        along == nest.end() - 1 || nest.back().strides[Output] != move.elementBytes) {
        return std::nullopt;
    }
    TurnedAxes axes{*along, nest.back(), {}};
    nest.erase(along);
    nest.pop_back();
    axes.others = std::move(nest);
    return axes;
}

Loop inStepsOf(Loop axis, int side)
{
    return {axis.size / side, {axis.strides[Output] * side, axis.strides[Input] * side}};
}

struct TileShape {
    int run = 1;  ///< Along the source's innermost axis.
    int taps = 1; ///< Along the destination's.
};

class TiledTranspose {
public:
    TiledTranspose(const Move& move, const TurnedAxes& axes, TileShape tile)
        : m_move(move), m_axes(axes), m_tile(tile), m_grid(axes.others),
          m_isDirect(axes.along.strides[Output] == Bytes{tile.taps} * move.elementBytes)
    {
        m_grid.insert(m_grid.end(), {inStepsOf(axes.across, tile.taps), inStepsOf(axes.along, tile.run)});
        // The longest is the kernels' height, and each position along the others is a kernel.
        std::ranges::stable_sort(m_grid, std::greater<>(), &Loop::size);
    }

    /// Roughly, in cycles (docs/hardware/timing.md).
    [[nodiscard]] std::int64_t cost(const Capabilities& capabilities) const
    {
        constexpr int weightDecodingCycles = 32;
        constexpr int outputsOfBlock = 128;
        const npu::Granularity& units = capabilities.granularity;
        const int bytes = m_move.elementBytes;
        const std::int64_t rows = m_grid.front().size;
        const std::int64_t tiles = m_move.bytes() / bytes / elements();
        const int groups = ceilDiv(elements(), units.channels);
        const int steps =
            std::min(m_tile.taps * ceilDiv(m_tile.run * bytes, units.depthFirstBytes),
                     ceilDiv(m_tile.taps * bytes, units.partKernelTapBytes) * ceilDiv(m_tile.run, units.channels));
        const std::int64_t bursts = m_tile.taps * ceilDiv(elements(), outputsOfBlock);
        const std::int64_t each = std::max({groups * steps * std::max<std::int64_t>(2 * rows, weightDecodingCycles),
                                            rows * groups * units.channels / 2, rows * bursts * units.burstCycles});
        const std::int64_t copy =
            m_isDirect ? 0 : units.kernelCycles + tiles * m_tile.run * std::max(units.burstCycles, m_tile.taps / 2);
        const std::int64_t cycles =
            tiles / rows * (each + units.kernelCycles) + copy + elements() * (weights::recordBytes + 2);
        const bool isTooMany = tiles / rows > mostTileKernels || rows > capabilities.maxSize;
        return isTooMany ? INT64_MAX : cycles + (cutsRows() ? cycles / 2 : 0);
    }

    [[nodiscard]] std::vector<Compute> kernels(WorkingGraph& graph) const
    {
        if (m_isDirect) {
            return convolutions(graph.capabilities, m_move, m_grid);
        }
        const Bytes runBytes = Bytes{m_tile.taps} * m_move.elementBytes;
        Move first{.source = m_move.source,
                   .destination = graph.values.add({.bytes = m_move.bytes()}),
                   .sourceOffset = m_move.sourceOffset,
                   .elementBytes = m_move.elementBytes};
        LoopNest into = m_grid;
        LoopNest from = m_grid;
        Bytes stride = runBytes * m_tile.run;
        for (std::size_t i = m_grid.size(); i-- > 0; stride *= m_grid[i].size) {
            into[i].strides[Output] = from[i].strides[Input] = stride;
        }
        std::vector<Compute> all = convolutions(graph.capabilities, first, into);

        Move second = m_move;
        second.source = first.destination;
        second.sourceOffset = 0;
        Tiling tiling{.y = from.front(),
                      .depth = {m_tile.taps, {m_move.elementBytes, m_move.elementBytes}},
                      .maxSize = graph.capabilities.maxSize};
        from.front() = {m_tile.run, {m_axes.along.strides[Output], runBytes}};
        tiling.loops = simplified(from, Input);
        if (const auto widest = std::ranges::max_element(tiling.loops, {}, &Loop::size); widest != tiling.loops.end()) {
            tiling.x = *widest;
            tiling.loops.erase(widest);
        }
        std::ranges::move(kernelsOf(tiling, copyingKernel(second, rescale())), std::back_inserter(all));
        return all;
    }

private:
    [[nodiscard]] int elements() const { return m_tile.run * m_tile.taps; }

    /// Whether tiles straddle the rows of an image, which then cannot be a rolling buffer.
    [[nodiscard]] bool cutsRows() const
    {
        return std::ranges::any_of(m_move.nest, [&](const Loop& axis) {
            return (axis.strides == m_axes.along.strides && axis.size % m_tile.run != 0) ||
                   (axis.strides == m_axes.across.strides && axis.size % m_tile.taps != 0);
        });
    }

    [[nodiscard]] std::vector<Compute> convolutions(const Capabilities& capabilities, const Move& move,
                                                    const LoopNest& grid) const
    {
        const auto [run, taps] = m_tile;
        weights::Filter filter{elements(), 1, taps, run, std::vector<std::int16_t>(elements() * elements())};
        for (int output = 0; output < elements(); ++output) {
            filter.values[output * elements() + output % taps * run + output / taps] = 1;
        }
        Compute kernel =
            copyingKernel(move, KernelSpec(program::KernelKind::Convolution, {}, program::Rounding::Natural));
        kernel.arithmetic.wideAccumulators = move.elementBytes == 2;
        kernel.window.x.taps = taps;
        kernel.records.resize(elements());
        kernel.filter = shareFilter(std::move(filter));
        std::vector<Compute> all = kernelsOf(
            {.y = grid.front(), .loops = {grid.begin() + 1, grid.end()}, .maxSize = capabilities.maxSize}, kernel);
        for (Compute& each : all) {
            each.output.size.depth = elements();
            each.input().size = {each.input().size.height, taps, run};
            each.input().strideX = m_axes.across.strides[Input];
        }
        return all;
    }

    const Move& m_move;
    TurnedAxes m_axes;
    TileShape m_tile;
    LoopNest m_grid; ///< From tile to tile.
    bool m_isDirect;
};

/// Nothing unless one beats a shuffle.
std::optional<TileShape> bestTileFor(const Capabilities& capabilities, const Move& move, const TurnedAxes& axes)
{
    std::int64_t least = cyclesOfShuffle(capabilities, move);
    std::optional<TileShape> best;
    for (int run = 2; run <= longestTileSide; ++run) {
        for (int taps = 2; taps <= longestTileSide && taps * run <= mostTileElements; ++taps) {
            if (axes.along.size % run != 0 || axes.across.size % taps != 0) {
                continue;
            }
            if (const std::int64_t cost = TiledTranspose(move, axes, {run, taps}).cost(capabilities); cost < least) {
                least = cost;
                best = TileShape{run, taps};
            }
        }
    }
    return best;
}

} // namespace

std::vector<Move> partsForTiles(const Move& move)
{
    constexpr int shortestGoodSide = 5;
    const std::optional<TurnedAxes> axes = turnedAxesOf(move);
    if (!axes) {
        return {};
    }
    for (const auto& [axis, other] : {std::pair(axes->along, axes->across), {axes->across, axes->along}}) {
        if (axis.size > longestTileSide &&
            largestDivisor(static_cast<int>(axis.size), 2 * usualTileSide) < shortestGoodSide) {
            const std::int64_t most = roundDown(axis.size, usualTileSide);
            std::vector<Move> parts(2, move);
            parts[0].nest = parts[1].nest = axes->others;
            parts[0].nest.insert(parts[0].nest.end(), {other, {most, axis.strides}});
            parts[1].nest.insert(parts[1].nest.end(), {other, {axis.size - most, axis.strides}});
            parts[1].sourceOffset += most * axis.strides[Input];
            parts[1].destinationOffset += most * axis.strides[Output];
            return parts;
        }
    }
    return {};
}

bool gainsByTiles(const Capabilities& capabilities, const Move& move)
{
    const std::vector<Move> parts = partsForTiles(move);
    const Move& most = parts.empty() ? move : parts.front();
    const std::optional<TurnedAxes> axes = turnedAxesOf(most);
    return axes && bestTileFor(capabilities, most, *axes);
}

std::vector<Compute> transposingKernels(WorkingGraph& graph, const Move& move)
{
    const std::optional<TurnedAxes> axes = turnedAxesOf(move);
    const std::optional<TileShape> tile = axes ? bestTileFor(graph.capabilities, move, *axes) : std::nullopt;
    return axes && tile ? TiledTranspose(move, *axes, *tile).kernels(graph) : std::vector<Compute>();
}

} // namespace weir::lower
