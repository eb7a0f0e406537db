#include "allocate/holes.h"

#include <algorithm>

namespace weir::allocate {

Holes::Holes(Bytes capacity, Bytes least) : m_least(std::max<Bytes>(least, 1))
{
    constexpr std::size_t usualHoles = 8;
    m_holes.reserve(usualHoles);
    if (capacity >= m_least) {
        m_holes.push_back({0, capacity});
    }
}

void Holes::takeFrom(std::vector<ByteRange>::iterator first, ByteRange bytes)
{
    const auto last = std::find_if(first, m_holes.end(), [&](ByteRange hole) { return hole.begin >= bytes.end; });
    const ByteRange below = {first->begin, bytes.begin};
    const ByteRange above = {bytes.end, std::prev(last)->end};
    auto place = m_holes.erase(first, last);
    for (const ByteRange rest : {above, below}) {
        if (rest.size() >= m_least) {
            place = m_holes.insert(place, rest);
        }
    }
}

bool Holes::holds(ByteRange bytes) const
{
    return std::ranges::any_of(m_holes, [&](ByteRange hole) { return hole.intersection(bytes) == bytes; });
}

ByteRange Holes::largest() const
{
    ByteRange best;
    for (const ByteRange& hole : m_holes) {
        best = hole.size() > best.size() ? hole : best;
    }
    return best;
}

ByteRange Holes::bestFit(Bytes size) const
{
    ByteRange best;
    for (const ByteRange& hole : m_holes) {
        if (hole.size() >= size && (best.empty() || hole.size() < best.size())) {
            best = hole;
        }
    }
    return best;
}

} // namespace weir::allocate
