#pragma once

#include "base/geometry.h"
#include "base/units.h"

#include <vector>

namespace weir::allocate {

/// The stretches of a memory that remain as others are taken.
class Holes {
public:
    /// Stretches of under `least` bytes are forgotten.
    explicit Holes(Bytes capacity, Bytes least = 1);

    void take(ByteRange bytes)
    {
        // Most fall where nothing is left to take.
        auto hole = m_holes.begin();
        while (hole != m_holes.end() && hole->end <= bytes.begin) {
            ++hole;
        }
        if (hole != m_holes.end() && hole->overlaps(bytes)) {
            takeFrom(hole, bytes);
        }
    }

    [[nodiscard]] bool empty() const { return m_holes.empty(); }

    /// Whether all these bytes are in one.
    [[nodiscard]] bool holds(ByteRange bytes) const;

    /// Empty if none is left.
    [[nodiscard]] ByteRange largest() const;

    /// The smallest that holds `size`; empty if none does.
    [[nodiscard]] ByteRange bestFit(Bytes size) const;

private:
    void takeFrom(std::vector<ByteRange>::iterator first, ByteRange bytes);

    std::vector<ByteRange> m_holes; ///< In the order of their addresses.
    Bytes m_least;
};

} // namespace weir::allocate
