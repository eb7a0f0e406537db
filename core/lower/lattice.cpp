#include "lower/lattice.h"

#include "lower/allowance.h"
#include "lower/hardware.h"

#include <algorithm>
#include <limits>
#include <set>

namespace weir::lower {
namespace {

bool canMerge(const JointAxis& outer, const JointAxis& inner)
{
    return std::ranges::equal(outer.strides, inner.strides, [&](Bytes a, Bytes b) { return a == b * inner.size; });
}

/// Merges the outermost pair that allows it.
bool mergeOnePair(Lattice& lattice, std::int64_t largest)
{
    for (std::size_t i = 0; i + 1 < lattice.size(); ++i) {
        if (canMerge(lattice[i], lattice[i + 1]) && lattice[i].size * lattice[i + 1].size <= largest) {
            lattice[i + 1].size *= lattice[i].size;
            lattice.erase(lattice.begin() + i);
            return true;
        }
    }
    return false;
}

void sortByStride(Lattice& lattice, Role role)
{
    std::erase_if(lattice, [](const JointAxis& axis) { return axis.size == 1; });
    std::ranges::stable_sort(lattice, std::greater<>(),
                             [&](const JointAxis& axis) { return std::abs(axis.strides[role]); });
}

bool isChain(const std::set<std::int64_t>& cuts)
{
    return std::ranges::adjacent_find(cuts, [](std::int64_t a, std::int64_t b) { return b % a != 0; }) == cuts.end();
}

/// How far an array moves from element 0 to element `index`, where an axis of the lattice starts.
Bytes strideAt(const Array& array, std::int64_t index)
{
    auto axis = array.axes.rbegin();
    for (; index >= axis->size; ++axis) {
        index /= axis->size;
    }
    return axis->stride * index;
}

/// Of the axes on which the input moves, takes the longest, or the inner of two equals.
Lattice::iterator longestAxis(Lattice& lattice)
{
    auto best = lattice.end();
    for (auto axis = lattice.begin(); axis != lattice.end(); ++axis) {
        if (axis->strides[Input] != 0 && (best == lattice.end() || axis->size >= best->size)) {
            best = axis;
        }
    }
    return best;
}

View boxOf(View view, Role role, const Tiling& tiling, Extent start, Bytes offset)
{
    if (!exists(view.value)) {
        return view;
    }
    const auto sizeAlong = [&](const JointAxis& axis, int first) {
        view.offset += first * axis.strides[role];
        return axis.strides[role] == 0 ? 1
                                       : static_cast<int>(std::min<std::int64_t>(axis.size - first, hardware::maxSize));
    };
    view.offset += offset;
    view.size = {sizeAlong(tiling.y, start.height), sizeAlong(tiling.x, start.width),
                 sizeAlong(tiling.depth, start.depth)};
    view.strideY = tiling.y.strides[role];
    view.strideX = tiling.x.strides[role];
    return view;
}

std::vector<Bytes> loopOffsets(const Tiling& tiling, Role role)
{
    Axes axes;
    for (const JointAxis& axis : tiling.loops) {
        axes.push_back({axis.size, axis.strides[role]});
    }
    return offsetsAlong(axes);
}

} // namespace

std::optional<Lattice> latticeOf(const std::vector<Array>& arrays)
{
    std::set<std::int64_t> cuts{1};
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
    Lattice lattice;
    for (auto outer = cuts.rbegin(), next = std::next(outer); next != cuts.rend(); outer = next++) {
        JointAxis& axis = lattice.emplace_back(JointAxis{*outer / *next});
        for (std::size_t role = 0; role < arrays.size(); ++role) {
            axis.strides[role] = strideAt(arrays[role], *next);
        }
    }
    return lattice;
}

Lattice simplified(Lattice lattice, Role role)
{
    sortByStride(lattice, role);
    while (mergeOnePair(lattice, std::numeric_limits<std::int64_t>::max())) {
    }
    return lattice;
}

std::int64_t Tiling::kernels() const
{
    std::int64_t count = ceilDiv(y.size, hardware::maxSize) * ceilDiv(x.size, hardware::maxSize) *
                         ceilDiv(depth.size, hardware::maxSize);
    for (const JointAxis& axis : loops) {
        count *= axis.size;
    }
    return count;
}

Tiling tilingOf(Lattice lattice, std::array<int, 3> elementBytes)
{
    sortByStride(lattice, Output);
    const auto isDepth = [&](const JointAxis& axis) {
        return axis.strides[Output] == elementBytes[Output] && axis.strides[Input] == elementBytes[Input] &&
               (axis.strides[Second] == 0 || axis.strides[Second] == elementBytes[Second]);
    };
    const bool hasDepth = !lattice.empty() && isDepth(lattice.back());
    // Axes stay apart while they fit, so that a tensor keeps the rows that its other users see.
    while (lattice.size() > (hasDepth ? 3U : 2U) && mergeOnePair(lattice, hardware::maxSize)) {
    }
    Tiling tiling;
    if (hasDepth) {
        tiling.depth = lattice.back();
        lattice.pop_back();
    }
    Lattice plane;
    for (auto axis = longestAxis(lattice); axis != lattice.end() && plane.size() < 2; axis = longestAxis(lattice)) {
        plane.push_back(*axis);
        lattice.erase(axis);
    }
    sortByStride(plane, Output);
    plane.resize(2);
    tiling.y = plane[0];
    tiling.x = plane[1];
    tiling.loops = std::move(lattice);
    return tiling;
}

std::vector<Compute> kernelsOf(const Tiling& tiling, const Compute& prototype)
{
    requireFewKernels(tiling.kernels());
    requireRoomFor(tiling.kernels() * std::ssize(prototype.records), sizeof(weights::ScaleRecord));
    const std::array offsets{loopOffsets(tiling, Output), loopOffsets(tiling, Input), loopOffsets(tiling, Second)};
    std::vector<Compute> kernels;
    for (std::size_t i = 0; i < offsets[Output].size(); ++i) {
        for (int y = 0; y < tiling.y.size; y += hardware::maxSize) {
            for (int x = 0; x < tiling.x.size; x += hardware::maxSize) {
                for (int c = 0; c < tiling.depth.size; c += hardware::maxSize) {
                    Compute& kernel = kernels.emplace_back(prototype);
                    kernel.output = boxOf(kernel.output, Output, tiling, {y, x, c}, offsets[Output][i]);
                    kernel.input = boxOf(kernel.input, Input, tiling, {y, x, c}, offsets[Input][i]);
                    kernel.secondInput = boxOf(kernel.secondInput, Second, tiling, {y, x, c}, offsets[Second][i]);
                }
            }
        }
    }
    return kernels;
}

} // namespace weir::lower
