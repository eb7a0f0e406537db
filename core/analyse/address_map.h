#pragma once

#include "base/geometry.h"
#include "base/units.h"

#include <map>

namespace weir::analyse {

/// Says who owns each byte of a memory, in stretches.
template <typename Owner>
class AddressMap {
public:
    /// Calls `visitor(part, owner)` for each owned part of `range`, in order. It must not change the map.
    template <typename Visitor>
    void visit(ByteRange range, const Visitor& visitor) const
    {
        if (range.empty()) {
            return;
        }
        for (auto it = m_stretches.upper_bound(range.begin); it != m_stretches.end() && it->second.begin < range.end;
             ++it) {
            visitor(range.intersection({it->second.begin, it->first}), it->second.owner);
        }
    }

    void assign(ByteRange range, Owner owner)
    {
        if (!range.empty()) {
            m_stretches.emplace_hint(release(range), range.end, Stretch{range.begin, owner});
        }
    }

    /// Returns the first stretch above `range`.
    auto release(ByteRange range)
    {
        auto it = m_stretches.upper_bound(range.begin);
        while (it != m_stretches.end() && it->second.begin < range.end) {
            if (it->second.begin < range.begin) {
                m_stretches.emplace_hint(it, range.begin, it->second);
            }
            if (it->first > range.end) {
                it->second.begin = range.end;
                break;
            }
            it = m_stretches.erase(it);
        }
        return it;
    }

private:
    struct Stretch {
        Bytes begin;
        Owner owner;
    };
    std::map<Bytes, Stretch> m_stretches; ///< By their ends.
};

} // namespace weir::analyse
