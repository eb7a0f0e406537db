#include "verify/common/footprint.h"

#include <algorithm>

// Each tile of a feature map is a grid of equal runs of bytes, with two strides. Two footprints overlap if a run of
// the coarser grid meets one of the finer. Division finds the runs that can reach a range, so only those are visited.

namespace weir::verify {
namespace {

/// The first of the pieces at 0, stride, 2 * stride... that ends after `offset`.
std::int64_t firstEndingAfter(Bytes offset, Bytes length, Bytes stride)
{
    return offset < length ? 0 : (offset - length) / stride + 1;
}

} // namespace

Footprint::Footprint(AddressSpace space, ByteRange bytes) : m_hull(bytes), m_space(space)
{
    if (!bytes.empty()) {
        m_tiles[m_tileCount++] = {bytes.begin, bytes.size(), {1, 1}, {1, 1}};
    }
}

Footprint::Footprint(AddressSpace space, const program::RunGrid& runs) : m_space(space)
{
    if (runs.length > 0 && runs.counts[0] > 0 && runs.counts[1] > 0) {
        add(runs.base, runs.length, {runs.counts[0], runs.strides[0]}, {runs.counts[1], runs.strides[1]});
    }
}

Footprint::Footprint(AddressSpace space, const program::FeatureMap& map, const OperandBox& box) : m_space(space)
{
    const Bytes element = program::bytesOf(map.type);
    for (int tile = 0; tile < tileCount; ++tile) {
        const OperandBox part = box.inTile(map, tile);
        if (part.empty()) {
            continue;
        }
        const Range rows = part.rows;
        const Range columns = part.columns;
        if (map.layout == program::Layout::Nhwc) {
            add(map.addressOf(rows.begin, columns.begin, box.channels.begin), box.channels.size() * element,
                {columns.size(), map.strideX}, {rows.size(), map.strideY});
        } else {
            const int first = roundDown(box.channels.begin, program::brickDepth);
            add(map.addressOf(rows.begin, columns.begin, first), columns.size() * element * program::brickDepth,
                {ceilDiv(box.channels.end - first, program::brickDepth), map.strideC}, {rows.size(), map.strideY});
        }
    }
}

void Footprint::add(Bytes base, Bytes run, GridAxis first, GridAxis second)
{
    std::array axes = {first, second};
    for (GridAxis& axis : axes) {
        base += std::min<Bytes>(0, (axis.count - 1) * axis.stride);
        axis.stride = axis.count > 1 ? std::abs(axis.stride) : 0;
    }
    if (axes[0].stride > axes[1].stride) {
        std::swap(axes[0], axes[1]);
    }
    RunGrid lattice{base, run, {1, 1}, {1, 1}};
    for (const GridAxis& axis : axes) {
        if (axis.count == 1) {
            continue;
        }
        if (lattice.inner.count > 1) {
            lattice.outer = axis;
        } else if (axis.stride > lattice.run) {
            lattice.inner = axis;
        } else {
            m_runsOverlap = m_runsOverlap || axis.stride < lattice.run;
            lattice.run += (axis.count - 1) * axis.stride;
        }
    }
    m_tiles[m_tileCount++] = lattice;
    m_hull = m_hull.hull(lattice.hull());
}

/// Whether `test` holds for one of the runs that reach into `bytes`.
template <typename Test>
bool Footprint::RunGrid::anyRunIn(ByteRange bytes, OverlapBudget& budget, Test test) const
{
    for (std::int64_t i = firstEndingAfter(bytes.begin - base, rowSpan(), outer.stride);
         i < outer.count && base + i * outer.stride < bytes.end; ++i) {
        budget.spend();
        const Bytes row = base + i * outer.stride;
        for (std::int64_t j = firstEndingAfter(bytes.begin - row, run, inner.stride);
             j < inner.count && row + j * inner.stride < bytes.end; ++j) {
            budget.spend();
            if (test(ByteRange{row + j * inner.stride, row + j * inner.stride + run})) {
                return true;
            }
        }
    }
    return false;
}

bool Footprint::RunGrid::overlaps(const RunGrid& other, OverlapBudget& budget) const
{
    const bool hasFewerRuns = inner.count * outer.count <= other.inner.count * other.outer.count;
    const RunGrid& coarse = hasFewerRuns ? *this : other;
    const RunGrid& fine = hasFewerRuns ? other : *this;
    return coarse.anyRunIn(fine.hull(), budget, [&](ByteRange bytes) {
        return fine.anyRunIn(bytes, budget, [](ByteRange /*run*/) { return true; });
    });
}

bool Footprint::sharesBytes(const Footprint& other, OverlapBudget& budget) const
{
    for (int i = 0; i < m_tileCount; ++i) {
        for (int j = 0; j < other.m_tileCount; ++j) {
            if (m_tiles[i].overlaps(other.m_tiles[j], budget)) {
                return true;
            }
        }
    }
    return false;
}

bool Footprint::overlapsItself(OverlapBudget& budget) const
{
    for (int i = 0; i < m_tileCount; ++i) {
        const RunGrid& tile = m_tiles[i];
        // Any two rows lie as the first does to a later one.
        const RunGrid firstRow{tile.base, tile.run, tile.inner, {1, 1}};
        const RunGrid laterRows{
            tile.base + tile.outer.stride, tile.run, tile.inner, {tile.outer.count - 1, tile.outer.stride}};
        if (tile.outer.count > 1 && tile.outer.stride < tile.rowSpan() && firstRow.overlaps(laterRows, budget)) {
            return true;
        }
        for (int j = 0; j < i; ++j) {
            if (tile.overlaps(m_tiles[j], budget)) {
                return true;
            }
        }
    }
    return m_runsOverlap;
}

} // namespace weir::verify
