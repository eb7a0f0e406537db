#pragma once

#include "program/command.h"

#include <vector>

namespace weir::npu {

/// The bytes of a box of a feature map. A brick that is partly used counts in full.
class TouchedBytes {
public:
    TouchedBytes() = default;
    TouchedBytes(const program::FeatureMap& map, Range rows, Range columns, Range channels);
    TouchedBytes(const program::FeatureMap& map, Extent size)
        : TouchedBytes(map, {0, size.height}, {0, size.width}, {0, size.depth})
    {
    }

    /// May also hold for two that only come close, which costs time and is safe.
    [[nodiscard]] bool overlaps(const TouchedBytes& other) const;
    [[nodiscard]] bool overlaps(int region, ByteRange bytes) const;
    [[nodiscard]] bool meetsInputsOf(const program::Kernel& kernel) const;

    /// The same by the tiles' first and last bytes alone, which is quicker.
    [[nodiscard]] bool comesNearInputsOf(const program::Kernel& kernel) const;

private:
    /// The rows in one tile. Each is a row of equal runs.
    struct Tile {
        Bytes firstRow = 0; ///< The lowest byte of its first row.
        int rows = 0;
        ByteRange hull;
    };

    [[nodiscard]] bool rowsOverlap(Bytes row, const TouchedBytes& other, Bytes otherRow) const;

    int m_region = -1;
    std::array<Tile, 2> m_tiles;
    Bytes m_rowStride = 0;
    Bytes m_rowSpan = 0;
    Bytes m_runStride = 0;
    Bytes m_runLength = 0;
};

} // namespace weir::npu
