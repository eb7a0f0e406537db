#pragma once

#include "allocate/holes.h"
#include "schedule/variants/placed_run.h"

#include <functional>

namespace weir::schedule {

/// A place in the order of issue. Depth slices of one step have consecutive ticks.
using Tick = std::int64_t;
inline constexpr Tick ticksPerStep = 1 << 16;

/// Which bytes of SRAM a path uses when, so that weights can be fitted in between.
class SramOccupancy {
public:
    SramOccupancy(const Workload& workload, const PlacedPath& path, Bytes limit);

    /// The stretches of `least` bytes or more that are free throughout. Buffers set aside for nodes for which
    /// `isReleased` holds count as free.
    [[nodiscard]] allocate::Holes holes(Interval<Tick> ticks, Bytes least,
                                        const std::function<bool(int node)>& isReleased, bool countLoads = true) const;

    /// What the path set aside for a node's weights, if anything.
    [[nodiscard]] ByteRange setAside(int node) const { return m_setAside[node]; }

    void addLoad(Interval<Tick> ticks, ByteRange bytes) { m_loads.push_back({ticks, bytes}); }

    /// Nothing before this tick will be asked about again.
    void forgetBefore(Tick tick);

    /// Whether a load that is live at this tick ends at the address.
    [[nodiscard]] bool loadEndsAt(Tick tick, Bytes address) const;

private:
    struct Claim {
        Interval<Tick> ticks;
        ByteRange bytes;
        int forNode = -1;
    };

    [[nodiscard]] Range runsOf(Interval<Tick> ticks) const;

    Bytes m_limit;
    std::vector<Tick> m_runEnds;
    std::vector<std::vector<Claim>> m_claims; ///< For each run.
    std::vector<Claim> m_loads;
    std::vector<ByteRange> m_setAside;
};

} // namespace weir::schedule
