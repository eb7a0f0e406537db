#pragma once

#include "schedule/variants/run_table.h"

namespace weir::schedule {

/// A run, and what is live around it if nothing is spilled.
struct RunBytes {
    int run = 0;
    EndBytes ends;
    Bytes liveThrough = 0;
    Bytes least = 0; ///< By its sketch, with what is live through it.
};

struct LeastLivePath {
    Bytes bytes = 0;
    std::vector<RunBytes> runs; ///< The last first.
};

/// The path that needs the least limit, if only live bytes had to fit. None unless that is under `toBeat`.
/// With a cache it needs 0, and lists no runs.
[[nodiscard]] std::optional<LeastLivePath> leastLivePath(const RunTable& runs, Bytes toBeat, const Task& task);

} // namespace weir::schedule
