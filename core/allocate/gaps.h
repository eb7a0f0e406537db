#pragma once

#include "base/geometry.h"
#include "base/units.h"

#include <limits>
#include <optional>
#include <vector>

namespace weir::allocate {

/// For each pair of items, how far above the first the second must begin, if it is to lie above it at all. That is the
/// first's size if both are live whole, and less where their live parts slide past each other.
class Gaps {
public:
    /// The two are never live together, so they may lie anywhere.
    static constexpr Bytes unrelated = std::numeric_limits<Bytes>::min();

    explicit Gaps(int items = 0) : m_items(items), m_gaps(static_cast<std::size_t>(items) * items, unrelated) {}

    [[nodiscard]] Bytes operator()(int lower, int upper) const { return m_gaps[lower * m_items + upper]; }

    /// Records that the two hold these of their own bytes at one time.
    void keepApart(int first, ByteRange firstLive, int second, ByteRange secondLive)
    {
        raise(first, second, firstLive.end - secondLive.begin);
        raise(second, first, secondLive.end - firstLive.begin);
    }

    /// Lengthens the live part of an item at its upper end.
    void grow(int item, Bytes bytes);

private:
    void raise(int lower, int upper, Bytes gap)
    {
        Bytes& stored = m_gaps[lower * m_items + upper];
        stored = gap > stored ? gap : stored;
    }

    int m_items;
    std::vector<Bytes> m_gaps;
};

enum class End { Bottom, Top };

struct PlacementProblem {
    std::vector<Bytes> sizes;
    Gaps gaps;
    std::vector<std::optional<Bytes>> addresses;          ///< Of the items that are already in place.
    std::vector<ByteRange> obstacles;                     ///< Placing is quickest if they are sorted.
    std::vector<std::pair<int, ByteRange>> itemObstacles; ///< Each for one item.
    std::vector<int> ignoreObstacles;                     ///< Items that keep clear of their own alone.
    std::vector<std::pair<int, Bytes>> preassigned;       ///< Items that can go at one address only.
    Bytes capacity = 0;
    std::vector<int> liveOuts;    ///< To go as near one end as they can, the first nearest.
    std::vector<int> temporaries; ///< To go anywhere. An item in no list and without an address is ignored.
    std::vector<std::pair<int, Bytes>> alignments; ///< Of the items whose address must be a multiple of something.

    /// Empties the lists, and keeps their memory.
    void clear();
};

/// Gives the addresses, or nothing if it finds no way within the capacity.
[[nodiscard]] std::optional<std::vector<std::optional<Bytes>>> place(const PlacementProblem& problem, End liveOutsEnd);

} // namespace weir::allocate
