#pragma once

#include "base/geometry.h"
#include "base/units.h"
#include "npu/kernel_plan.h"

#include <array>
#include <span>
#include <utility>
#include <vector>

/// What the families' searches for a block share.
namespace weir::npu {

/// The size that cuts an axis into as many blocks as `block` does, but evenly.
[[nodiscard]] constexpr int evened(int size, int block, int unit)
{
    return roundUp(ceilDiv(size, ceilDiv(size, block)), unit);
}

/// With half the block's height, one unit more, twice and the whole; and likewise its width. None is more than `size`
/// needs. Then with either side halved and the other doubled, and with each of the other `depths`.
[[nodiscard]] inline std::vector<KernelSetup> setupsAround(const KernelSetup& setup, Extent size, Extent unit,
                                                           Extent largest, std::span<const int> depths)
{
    const auto fitted = [&](int wanted, int Extent::* side) {
        return roundUp(std::min({wanted, size.*side, largest.*side}), unit.*side);
    };
    std::vector<KernelSetup> nearby;
    for (int Extent::* const side : {&Extent::height, &Extent::width}) {
        const int own = setup.block.*side;
        int previous = 0;
        for (const int wanted : {ceilDiv(own, 2), own + 1, 2 * own, size.*side}) {
            const int other = fitted(wanted, side);
            if (std::exchange(previous, other) != other && other != own) {
                nearby.emplace_back(setup).block.*side = other;
            }
        }
    }
    for (const auto& [halved, doubled] :
         {std::pair(&Extent::height, &Extent::width), {&Extent::width, &Extent::height}}) {
        KernelSetup other = setup;
        other.block.*halved = fitted(ceilDiv(setup.block.*halved, 2), halved);
        other.block.*doubled = fitted(2 * setup.block.*doubled, doubled);
        if (other.block.height != setup.block.height && other.block.width != setup.block.width) {
            nearby.push_back(other);
        }
    }
    for (const int depth : depths) {
        if (depth != setup.block.depth) {
            nearby.emplace_back(setup).block.depth = depth;
        }
    }
    return nearby;
}

/// Along each axis a block is either whole or at the edge, so at most eight differ in cost. Calls
/// `visit(rows, columns, channels, count)` for one of each kind.
template <typename Visit>
void forEachBlockClass(Extent size, Extent block, const Visit& visit)
{
    struct BlockClass {
        Range outputs;
        int count = 0;
    };
    const auto classesOf = [](int length, int side) -> std::array<BlockClass, 2> {
        const int whole = length / side;
        const int typical = whole > 2 ? side : 0; // Clear of the padding, if any block is.
        return {{{{typical, typical + side}, whole}, {{whole * side, length}, length % side > 0 ? 1 : 0}}};
    };
    for (const BlockClass& rows : classesOf(size.height, block.height)) {
        for (const BlockClass& columns : classesOf(size.width, block.width)) {
            for (const BlockClass& channels : classesOf(size.depth, block.depth)) {
                if (const double count = 1.0 * rows.count * columns.count * channels.count; count > 0) {
                    visit(rows.outputs, columns.outputs, channels.outputs, count);
                }
            }
        }
    }
}

} // namespace weir::npu
