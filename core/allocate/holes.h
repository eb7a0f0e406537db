#pragma once

#include "base/geometry.h"
#include "base/units.h"

#include <vector>

namespace weir::allocate {

/// The stretches of a memory that remain as others are taken.
class Holes {
public:
    explicit Holes(Bytes capacity) : m_holes{{0, capacity}} {}

    void take(ByteRange bytes);

    /// Empty if none is left.
    [[nodiscard]] ByteRange largest() const;

    /// The smallest that holds `size`; empty if none does.
    [[nodiscard]] ByteRange bestFit(Bytes size) const;

private:
    std::vector<ByteRange> m_holes;
};

} // namespace weir::allocate
