#pragma once

#include "schedule/anchors.h"
#include "schedule/encodings.h"
#include "schedule/lattice.h"

namespace weir::schedule {

/// The storages that are live in SRAM at a cut, with their addresses, sorted.
using Residents = std::vector<std::pair<StorageId, Bytes>>;

/// A run, the variant chosen for it, and where its buffers lie.
struct Leg {
    const Lattice::Edge* edge = nullptr;
    const Variant* variant = nullptr;
    std::vector<std::optional<Bytes>> addresses; ///< Of the run's buffers in SRAM, then of each node's weight buffer.
    Residents residents;                         ///< When it ends.
};

/// A way through the lattice that fits.
struct Route {
    Residents atStart;
    std::vector<Leg> legs;
    Bytes liveBytes = 0;
    Bytes smoothBytes = 0; ///< Enough to hold each leg together with the weight buffers of the next.
    Cycles cost = 0;
};

struct RouteQuery {
    const Workload& workload;
    const Lattice& lattice;
    const Encodings& encodings;
    const Anchors& anchors;
    Bytes limit;
    const std::vector<Cycles>& bounds; ///< The lattice's, for this limit.
    Cycles costToBeat;
};

/// The cheapest route found whose buffers can all be placed below the limit.
///
/// This is A* over cuts and the addresses of what is live at them. Each run sends what it leaves behind to the bottom
/// or the top of the memory. Live bytes give the heuristic, so a variant is placed only when it is next in line.
[[nodiscard]] std::optional<Route> findRoute(const RouteQuery& query, const Task& task);

} // namespace weir::schedule
