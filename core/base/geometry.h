#pragma once

#include <compare>
#include <cstdint>

namespace weir {

/// The size of a feature map or block, in elements.
struct Extent {
    int height = 1;
    int width = 1;
    int depth = 1;

    [[nodiscard]] constexpr std::int64_t elements() const { return std::int64_t{height} * width * depth; }
    friend constexpr auto operator<=>(const Extent&, const Extent&) = default;
};

/// From `begin` up to, but without, `end`.
template <typename T>
struct Interval {
    T begin{};
    T end{};

    [[nodiscard]] constexpr T size() const { return end - begin; }
    [[nodiscard]] constexpr bool empty() const { return end <= begin; }
    [[nodiscard]] constexpr bool contains(T point) const { return begin <= point && point < end; }
    [[nodiscard]] constexpr bool overlaps(Interval other) const { return !intersection(other).empty(); }

    [[nodiscard]] constexpr Interval intersection(Interval other) const
    {
        return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
    }

    /// The least interval that holds both. An empty one adds nothing.
    [[nodiscard]] constexpr Interval hull(Interval other) const
    {
        if (empty() || other.empty()) {
            return empty() ? other : *this;
        }
        return {begin < other.begin ? begin : other.begin, end > other.end ? end : other.end};
    }

    friend constexpr auto operator<=>(const Interval&, const Interval&) = default;
};

/// Rows, columns, channels or steps.
using Range = Interval<int>;
using ByteRange = Interval<std::int64_t>;

} // namespace weir
