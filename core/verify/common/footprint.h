#pragma once

#include "verify/common/compiled_file.h"

namespace weir::verify {

inline constexpr int tileCount = 4;

/// Part of a feature map.
struct OperandBox {
    Range rows;
    Range columns;
    Range channels;

    [[nodiscard]] static OperandBox whole(Extent size) { return {{0, size.height}, {0, size.width}, {0, size.depth}}; }
    [[nodiscard]] bool empty() const { return rows.empty() || columns.empty() || channels.empty(); }

    [[nodiscard]] OperandBox inTile(const program::FeatureMap& map, int tile) const
    {
        const bool right = (tile & 1) != 0;
        const int height = right ? map.height1 : map.height0;
        return {rows.intersection(tile >= 2 ? Range{height, INT32_MAX} : Range{0, height}),
                columns.intersection(right ? Range{map.width0, INT32_MAX} : Range{0, map.width0}), channels};
    }
};

/// Equal runs of bytes at equal distances. If there are several, `period` exceeds `run`.
struct StridedRuns {
    Bytes begin = 0;
    Bytes run = 0;
    std::int64_t count = 1;
    Bytes period = 1;

    [[nodiscard]] constexpr ByteRange hull() const { return {begin, begin + (count - 1) * period + run}; }
};

/// Counts the steps of exact overlap tests, so that a damaged file cannot keep the checker busy for hours.
class OverlapBudget {
public:
    struct Exhausted : std::exception {};

    void spend()
    {
        if (--m_left < 0) {
            throw Exhausted();
        }
    }

private:
    std::int64_t m_left = 200'000'000;
};

/// Exactly the bytes that an operand occupies, through its tiles and strides. A partly used brick counts in full.
class Footprint {
public:
    Footprint() = default;
    Footprint(AddressSpace space, ByteRange bytes);
    Footprint(AddressSpace space, const program::RunGrid& runs); ///< They must be within bounds.
    Footprint(AddressSpace space, const program::FeatureMap& map, const OperandBox& box);

    [[nodiscard]] AddressSpace space() const { return m_space; }
    [[nodiscard]] ByteRange hull() const { return m_hull; }

    [[nodiscard]] bool overlaps(const Footprint& other, OverlapBudget& budget) const
    {
        return m_space == other.m_space && m_hull.overlaps(other.m_hull) && sharesBytes(other, budget);
    }

    /// Whether two of its elements have a byte in common.
    [[nodiscard]] bool overlapsItself(OverlapBudget& budget) const;

    template <typename Visit>
    void forEachStridedRuns(const Visit& visit) const
    {
        for (const auto& [base, run, inner, outer] : std::span(m_tiles).first(m_tileCount)) {
            const bool rowsGoOn = outer.stride == inner.count * inner.stride;
            for (std::int64_t row = 0; row < (rowsGoOn ? 1 : outer.count); ++row) {
                visit(StridedRuns{base + row * outer.stride, run, inner.count * (rowsGoOn ? outer.count : 1),
                                  inner.stride});
            }
        }
    }

private:
    struct GridAxis {
        std::int64_t count;
        Bytes stride;
    };

    /// Equal runs of bytes at the points of a grid. Strides are positive, and the inner one exceeds the run.
    struct RunGrid {
        Bytes base;
        Bytes run;
        GridAxis inner;
        GridAxis outer;

        [[nodiscard]] Bytes rowSpan() const { return (inner.count - 1) * inner.stride + run; }
        [[nodiscard]] ByteRange hull() const { return {base, base + (outer.count - 1) * outer.stride + rowSpan()}; }
        template <typename Test>
        bool anyRunIn(ByteRange bytes, OverlapBudget& budget, Test test) const;
        [[nodiscard]] bool overlaps(const RunGrid& other, OverlapBudget& budget) const;
    };

    void add(Bytes base, Bytes run, GridAxis first, GridAxis second);
    [[nodiscard]] bool sharesBytes(const Footprint& other, OverlapBudget& budget) const;

    std::array<RunGrid, tileCount> m_tiles;
    int m_tileCount = 0;
    ByteRange m_hull;
    AddressSpace m_space = AddressSpace::Unbound;
    bool m_runsOverlap = false;
};

} // namespace weir::verify
