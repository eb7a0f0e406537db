#pragma once

#include "verify/rules/compiled_file.h"
#include "verify/rules/shadow.h"

namespace weir::verify {

inline constexpr int tileCount = 4;

/// Part of a feature map.
struct Box {
    Range rows;
    Range columns;
    Range channels;

    [[nodiscard]] static Box whole(Extent size) { return {{0, size.height}, {0, size.width}, {0, size.depth}}; }
    [[nodiscard]] bool empty() const { return rows.empty() || columns.empty() || channels.empty(); }

    [[nodiscard]] Box inTile(const program::FeatureMap& map, int tile) const
    {
        const bool right = (tile & 1) != 0;
        const int height = right ? map.height1 : map.height0;
        return {rows.intersection(tile >= 2 ? Range{height, INT32_MAX} : Range{0, height}),
                columns.intersection(right ? Range{map.width0, INT32_MAX} : Range{0, map.width0}), channels};
    }
};

/// Counts the steps of exact overlap tests, so that a damaged file cannot keep the checker busy for hours.
class Effort {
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
    Footprint(Space space, ByteRange bytes);
    Footprint(Space space, const program::FeatureMap& map, const Box& box);

    [[nodiscard]] Space space() const { return m_space; }
    [[nodiscard]] ByteRange hull() const { return m_hull; }

    [[nodiscard]] bool overlaps(const Footprint& other, Effort& effort) const
    {
        return m_space == other.m_space && m_hull.overlaps(other.m_hull) && sharesBytes(other, effort);
    }

    /// Whether two of its elements have a byte in common.
    [[nodiscard]] bool overlapsItself(Effort& effort) const;

    template <typename Visit>
    void forEachComb(const Visit& visit) const
    {
        for (const auto& [base, run, inner, outer] : std::span(m_tiles).first(m_tileCount)) {
            const bool rowsGoOn = outer.stride == inner.count * inner.stride;
            for (std::int64_t row = 0; row < (rowsGoOn ? 1 : outer.count); ++row) {
                visit(Comb{base + row * outer.stride, run, inner.count * (rowsGoOn ? outer.count : 1), inner.stride});
            }
        }
    }

private:
    struct Axis {
        std::int64_t count;
        Bytes stride;
    };

    /// Equal runs of bytes at the points of a grid. Strides are positive, and the inner one exceeds the run.
    struct Lattice {
        Bytes base;
        Bytes run;
        Axis inner;
        Axis outer;

        [[nodiscard]] Bytes rowSpan() const { return (inner.count - 1) * inner.stride + run; }
        [[nodiscard]] ByteRange hull() const { return {base, base + (outer.count - 1) * outer.stride + rowSpan()}; }
        template <typename Test>
        bool anyRunIn(ByteRange bytes, Effort& effort, Test test) const;
        [[nodiscard]] bool overlaps(const Lattice& other, Effort& effort) const;
    };

    void add(Bytes base, Bytes run, Axis first, Axis second);
    [[nodiscard]] bool sharesBytes(const Footprint& other, Effort& effort) const;

    std::array<Lattice, tileCount> m_tiles;
    int m_tileCount = 0;
    ByteRange m_hull;
    Space m_space = Space::Unbound;
    bool m_runsOverlap = false;
};

/// All that a kernel touches outside SHRAM. What it does not have is empty.
struct KernelFootprints {
    Footprint ifm;
    Footprint ifm2;
    Footprint ofm;
    std::array<Footprint, 4> constants; ///< Each core's weights, then each core's scale records.

    KernelFootprints(const program::Kernel& kernel, const Stream& stream);
};

/// The bytes of SHRAM that hold a kernel's table; empty if it has none.
[[nodiscard]] ByteRange tableBytesOf(const program::Kernel& kernel, const AcceleratorSpec& npu);

} // namespace weir::verify
