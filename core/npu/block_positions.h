#pragma once

#include "npu/bus.h"
#include "npu/timing.h"
#include "npu/window_pieces.h"
#include "program/command.h"

#include <vector>

/// How the timing model goes through the blocks of a kernel, in the hardware's order.
namespace weir::npu {

/// Calls `visit(outputs, count)` for each stretch of blocks along an axis that cost the same, with the first's outputs.
/// Those are the whole blocks that are clear of the padding.
template <typename Visit>
void forEachStretch(const program::Kernel& kernel, int Extent::* side, const program::WindowAxis& axis, int stored,
                    Visit visit)
{
    const int size = kernel.size.*side;
    const int block = kernel.block.*side;
    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool isRegular = !program::isResize(kind) && kernel.window.upscale == program::Upscale::None;
    const auto isInner = [&](int first) {
        return isRegular && first + block <= size &&
               (program::isElementwise(kind) || isUnpadded(axis, {first, first + block}, stored));
    };
    for (int first = 0; first < size;) {
        int count = 1;
        while (isInner(first) && isInner(first + count * block)) {
            ++count;
        }
        visit(Range{first, std::min(first + block, size)}, count);
        first += count * block;
    }
}

/// The blocks at one place in the plane: some of the full depth, and perhaps a shallower one.
template <typename Work>
struct BlockPosition {
    Work whole;
    int wholeCount = 0;
    Work last;
    int lastCount = 0;

    /// Adds the work and the traffic of so many such positions.
    template <typename Timing>
    void addTo(Timing& timing, std::array<PortLoad, 2>& loads, double positions) const
    {
        const auto add = [&](const Work& work, double count) {
            timing.macCycles += work.total(&Work::Job::mac) * count;
            timing.outputCycles += work.output * count;
            for (std::size_t port = 0; port < loads.size(); ++port) {
                loads[port].reads += work.ports[port].reads * count;
                loads[port].writes += work.ports[port].writes * count;
            }
        };
        add(whole, positions * wholeCount);
        add(last, positions * lastCount);
    }
};

/// `run(position)` passes a position through the stages, which skip ahead where they have settled.
/// `tally(position, count)` is told of all that are alike at once.
template <typename Rates, typename Stages, typename Run, typename Tally>
void runBlockPositions(const program::Kernel& kernel, const Rates& rates, Stages& stages, Run run, Tally tally)
{
    using Work = decltype(rates.block({}, {}, 0));
    const Extent input = kernel.ifmSize();
    const int wholeCount = kernel.size.depth / kernel.block.depth;
    const int lastDepth = kernel.size.depth % kernel.block.depth;
    std::vector<std::pair<BlockPosition<Work>, int>> row;
    row.reserve(3);
    forEachStretch(kernel, &Extent::height, kernel.window.y, input.height, [&](Range rows, int down) {
        row.clear();
        forEachStretch(kernel, &Extent::width, kernel.window.x, input.width, [&](Range columns, int across) {
            row.push_back({{wholeCount > 0 ? rates.block(rows, columns, kernel.block.depth) : Work(), wholeCount,
                            lastDepth > 0 ? rates.block(rows, columns, lastDepth) : Work(), lastDepth > 0 ? 1 : 0},
                           across});
            tally(row.back().first, static_cast<double>(down) * across);
        });
        stages.repeat(down, [&] {
            for (const auto& stretch : row) {
                stages.repeat(stretch.second, [&] { run(stretch.first); });
            }
        });
    });
}

} // namespace weir::npu
