#include "allocate/holes.h"

namespace weir::allocate {

void Holes::take(ByteRange bytes)
{
    for (std::size_t index = m_holes.size(); index-- > 0;) {
        const ByteRange hole = m_holes[index];
        if (!hole.overlaps(bytes)) {
            continue;
        }
        m_holes[index] = m_holes.back();
        m_holes.pop_back();
        for (const ByteRange rest : {ByteRange{hole.begin, bytes.begin}, ByteRange{bytes.end, hole.end}}) {
            if (!rest.empty()) {
                m_holes.push_back(rest);
            }
        }
    }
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
