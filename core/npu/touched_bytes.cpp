#include "npu/touched_bytes.h"

#include <algorithm>

namespace weir::npu {

TouchedBytes::TouchedBytes(const program::FeatureMap& map, Range rows, Range columns, Range channels)
    : m_region(map.region), m_rowStride(map.strideY)
{
    if (rows.empty() || columns.empty()) {
        return;
    }
    const Bytes elementBytes = program::bytesOf(map.type);
    int runs = columns.size();
    if (map.layout == program::Layout::Bricks) {
        channels.begin = roundDown(channels.begin, program::brickDepth);
        runs = ceilDiv(channels.size(), program::brickDepth);
        m_runStride = map.strideC;
        m_runLength = columns.size() * elementBytes * program::brickDepth;
    } else {
        m_runStride = std::abs(map.strideX);
        m_runLength = channels.size() * elementBytes;
    }
    m_rowSpan = (runs - 1) * m_runStride + m_runLength;

    const int lowestColumn = map.strideX < 0 ? columns.end - 1 : columns.begin;
    const std::array parts = {rows.intersection({0, map.height0}), rows.intersection({map.height0, rows.end})};
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (const Range part = parts[index]; !part.empty()) {
            const Bytes first = map.addressOf(part.begin, lowestColumn, channels.begin);
            const Bytes last = first + (part.size() - 1) * m_rowStride;
            m_tiles[index] = {first, part.size(), {std::min(first, last), std::max(first, last) + m_rowSpan}};
        }
    }
}

bool TouchedBytes::rowsOverlap(Bytes row, const TouchedBytes& other, Bytes otherRow) const
{
    if (!ByteRange{row, row + m_rowSpan}.overlaps({otherRow, otherRow + other.m_rowSpan})) {
        return false;
    }
    if (m_runStride != other.m_runStride || m_runStride == 0) {
        return true;
    }
    const Bytes phase = ((otherRow - row) % m_runStride + m_runStride) % m_runStride;
    return phase < m_runLength || phase + other.m_runLength > m_runStride;
}

bool TouchedBytes::overlaps(const TouchedBytes& other) const
{
    constexpr int mostRowPairs = 4096;
    for (const Tile& mine : m_tiles) {
        for (const Tile& theirs : other.m_tiles) {
            if (m_region != other.m_region || !mine.hull.overlaps(theirs.hull)) {
                continue;
            }
            if (std::int64_t{mine.rows} * theirs.rows > mostRowPairs) {
                return true;
            }
            for (int row = 0; row < mine.rows; ++row) {
                for (int otherRow = 0; otherRow < theirs.rows; ++otherRow) {
                    if (rowsOverlap(mine.firstRow + row * m_rowStride, other,
                                    theirs.firstRow + otherRow * other.m_rowStride)) {
                        return true;
                    }
                }
            }
        }
    }
    return false;
}

bool TouchedBytes::overlaps(int region, ByteRange bytes) const
{
    return region == m_region && (m_tiles[0].hull.overlaps(bytes) || m_tiles[1].hull.overlaps(bytes));
}

bool TouchedBytes::meetsInputsOf(const program::Kernel& kernel) const
{
    return (kernel.readsIfm() && overlaps({kernel.ifm, kernel.ifmSize()})) ||
           (kernel.readsIfm2() && overlaps({kernel.ifm2, kernel.ifm2Size()}));
}

bool TouchedBytes::comesNearInputsOf(const program::Kernel& kernel) const
{
    const auto isNear = [&](const program::FeatureMap& map, Extent size) {
        return map.region == m_region && std::ranges::any_of(TouchedBytes(map, size).m_tiles, [&](const Tile& tile) {
                   return overlaps(map.region, tile.hull);
               });
    };
    return (kernel.readsIfm() && isNear(kernel.ifm, kernel.ifmSize())) ||
           (kernel.readsIfm2() && isNear(kernel.ifm2, kernel.ifm2Size()));
}

} // namespace weir::npu
