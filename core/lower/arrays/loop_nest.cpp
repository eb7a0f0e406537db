#include "lower/arrays/loop_nest.h"

#include "lower/arrays/size_guard.h"

#include <algorithm>
#include <limits>
#include <memory_resource>
#include <set>

// Count the elements in row-major order. Each array's axes cut that count at certain products of sizes. If each cut of
// all the arrays divides the next, there is a loop between neighbouring cuts, along which every array has one stride.
//
// A kernel has three axes. Its depth is the innermost loop, if that is contiguous in every operand; its height and
// width are the two longest of the rest; and the loops that remain are unrolled into kernels.
namespace weir::lower {
namespace {

bool canMerge(const Loop& outer, const Loop& inner)
{
    return std::ranges::equal(outer.strides, inner.strides, [&](Bytes a, Bytes b) { return a == b * inner.size; });
}

/// Merges the outermost pair that allows it.
bool mergeOnePair(LoopNest& nest, std::int64_t largest)
{
    for (std::size_t i = 0; i + 1 < nest.size(); ++i) {
        if (canMerge(nest[i], nest[i + 1]) && nest[i].size * nest[i + 1].size <= largest) {
            nest[i + 1].size *= nest[i].size;
            nest.erase(nest.begin() + i);
            return true;
        }
    }
    return false;
}

void sortByStride(LoopNest& nest, OperandRole role)
{
    std::erase_if(nest, [](const Loop& axis) { return axis.size == 1; });
    std::ranges::stable_sort(nest, std::greater<>(), [&](const Loop& axis) { return std::abs(axis.strides[role]); });
}

bool isChain(const std::pmr::set<std::int64_t>& cuts)
{
    return std::ranges::adjacent_find(cuts, [](std::int64_t a, std::int64_t b) { return b % a != 0; }) == cuts.end();
}

/// How far an array moves from element 0 to element `index`, where an axis of the nest starts.
Bytes strideAt(const Array& array, std::int64_t index)
{
    auto axis = array.axes.rbegin();
    for (; index >= axis->size; ++axis) {
        index /= axis->size;
    }
    return axis->stride * index;
}

/// Of the axes on which the input moves, takes the longest, or the inner of two equals.
LoopNest::iterator longestAxis(LoopNest& nest, bool broadcastsInput)
{
    auto best = nest.end();
    for (auto axis = nest.begin(); axis != nest.end(); ++axis) {
        if ((broadcastsInput || axis->strides[Input] != 0) && (best == nest.end() || axis->size >= best->size)) {
            best = axis;
        }
    }
    return best;
}

View boxOf(View view, OperandRole role, const Tiling& tiling, Extent start, Bytes offset)
{
    if (!exists(view.value)) {
        return view;
    }
    const auto sizeAlong = [&](const Loop& axis, int first) {
        view.offset += first * axis.strides[role];
        return axis.strides[role] == 0 ? 1
                                       : static_cast<int>(std::min<std::int64_t>(axis.size - first, tiling.maxSize));
    };
    view.offset += offset;
    view.size = {sizeAlong(tiling.y, start.height), sizeAlong(tiling.x, start.width),
                 sizeAlong(tiling.depth, start.depth)};
    view.strideY = tiling.y.strides[role];
    view.strideX = tiling.x.strides[role];
    return view;
}

std::vector<Bytes> loopOffsets(const Tiling& tiling, OperandRole role)
{
    Axes axes;
    for (const Loop& axis : tiling.loops) {
        axes.push_back({axis.size, axis.strides[role]});
    }
    return offsetsAlong(axes);
}

} // namespace

std::optional<LoopNest> loopNestOf(const std::vector<Array>& arrays)
{
    std::array<std::byte, 1024> room;
    std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
    std::pmr::set<std::int64_t> cuts({1}, &memory);
    for (const Array& array : arrays) {
        std::int64_t inner = array.elements();
        for (const Axis& axis : array.axes) {
            cuts.insert(std::exchange(inner, inner / axis.size));
        }
    }
    if (!isChain(cuts)) {
        return std::nullopt;
    }
    const Shape& shape = arrays[Output].shape;
    for (int dimension = arrays[Output].rank() - 1; dimension > 0; --dimension) {
        const int inner = productOf(shape, dimension, arrays[Output].rank());
        if (cuts.insert(inner).second && !isChain(cuts)) {
            cuts.erase(inner);
        }
    }
    LoopNest nest;
    nest.reserve(cuts.size());
    for (auto outer = cuts.rbegin(), next = std::next(outer); next != cuts.rend(); outer = next++) {
        Loop& axis = nest.emplace_back(Loop{*outer / *next});
        for (std::size_t role = 0; role < arrays.size(); ++role) {
            axis.strides[role] = strideAt(arrays[role], *next);
        }
    }
    return nest;
}

LoopNest simplified(LoopNest nest, OperandRole role)
{
    sortByStride(nest, role);
    while (mergeOnePair(nest, std::numeric_limits<std::int64_t>::max())) {
    }
    return nest;
}

std::int64_t Tiling::kernels() const
{
    std::int64_t count = ceilDiv(y.size, maxSize) * ceilDiv(x.size, maxSize) * ceilDiv(depth.size, maxSize);
    for (const Loop& axis : loops) {
        count *= axis.size;
    }
    return count;
}

Tiling tilingOf(const Capabilities& capabilities, LoopNest nest, std::array<int, 3> elementBytes, bool broadcastsInput)
{
    sortByStride(nest, Output);
    const auto isDepth = [&](const Loop& axis) {
        return axis.strides[Output] == elementBytes[Output] &&
               (axis.strides[Input] == elementBytes[Input] || (broadcastsInput && axis.strides[Input] == 0)) &&
               (axis.strides[Second] == 0 || axis.strides[Second] == elementBytes[Second]);
    };
    const bool hasDepth = !nest.empty() && isDepth(nest.back());
    // Axes stay apart while they fit, so that a tensor keeps the rows that its other users see.
    while (nest.size() > (hasDepth ? 3U : 2U) && mergeOnePair(nest, capabilities.maxSize)) {
    }
    Tiling tiling{.maxSize = capabilities.maxSize};
    if (hasDepth) {
        tiling.depth = nest.back();
        nest.pop_back();
    }
    LoopNest grid;
    for (auto axis = longestAxis(nest, broadcastsInput); axis != nest.end() && grid.size() < 2;
         axis = longestAxis(nest, broadcastsInput)) {
        grid.push_back(*axis);
        nest.erase(axis);
    }
    sortByStride(grid, Output);
    grid.resize(2);
    tiling.y = grid[0];
    tiling.x = grid[1];
    tiling.loops = std::move(nest);
    return tiling;
}

std::vector<Compute> kernelsOf(const Tiling& tiling, const Compute& prototype)
{
    requireFewKernels(tiling.kernels());
    requireRoomFor(tiling.kernels() * std::ssize(prototype.records), sizeof(weights::ScaleRecord));
    const std::array offsets{loopOffsets(tiling, Output), loopOffsets(tiling, Input), loopOffsets(tiling, Second)};
    std::vector<Compute> kernels;
    for (std::size_t i = 0; i < offsets[Output].size(); ++i) {
        for (int y = 0; y < tiling.y.size; y += tiling.maxSize) {
            for (int x = 0; x < tiling.x.size; x += tiling.maxSize) {
                for (int c = 0; c < tiling.depth.size; c += tiling.maxSize) {
                    Compute& kernel = kernels.emplace_back(prototype);
                    kernel.output = boxOf(kernel.output, Output, tiling, {y, x, c}, offsets[Output][i]);
                    for (std::size_t input = 0; input < kernel.inputs.size(); ++input) {
                        const OperandRole role = input == 0 ? Input : Second;
                        kernel.inputs[input] = boxOf(kernel.inputs[input], role, tiling, {y, x, c}, offsets[role][i]);
                    }
                }
            }
        }
    }
    return kernels;
}

} // namespace weir::lower
