#pragma once

#include <atomic>
#include <cstdint>

namespace weir::schedule {

/// What a search has done so far, so that a test can bound its effort without a clock.
struct SearchWork {
    using Count = std::atomic<std::int64_t>;

    Count runs = 0;       ///< That were proposed.
    Count cuts = 0;       ///< Over all limits, each once for each choice of spills.
    Count stripes = 0;    ///< Of the stripings that were worked out.
    Count variants = 0;   ///< That were costed.
    Count placements = 0; ///< That were attempted.
    Count probes = 0;     ///< Limits that were solved, emitted and timed.
};

} // namespace weir::schedule
