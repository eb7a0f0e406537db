#pragma once

#include "schedule/schedule.h"
#include "schedule/search/path_search.h"

namespace weir::schedule {

/// Finds a schedule for any limit. All that does not depend on the limit is worked out once. Thread-safe.
class Solver {
public:
    Solver(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings, weights::Cache& weightCache,
           const Task& task);
    ~Solver();

    struct Solution {
        Schedule schedule;
        std::array<Bytes, 2> likelyLimits{}; ///< Limits at which much the same schedule might still be found.
    };

    [[nodiscard]] std::optional<Solution> solve(Bytes limit) const;

    /// No schedule within the limit should be faster. It places nothing, and never rises with the limit.
    [[nodiscard]] Cycles leastCycles(Bytes limit) const;

    /// No limit below this fits.
    [[nodiscard]] Bytes leastLiveBytes() const;

    /// To within a quarter of a per cent.
    [[nodiscard]] Bytes leastLimit() const;

    /// What the fastest variants hold at their peak, before any prefetching.
    [[nodiscard]] Bytes liveBytesWhenFastest() const;

    /// Roughly all the weights that could be prefetched.
    [[nodiscard]] Bytes bufferableBytes() const;

private:
    /// The search under one choice of layouts.
    struct SearchSpace;

    [[nodiscard]] std::optional<std::pair<const SearchSpace*, PlacedPath>> bestPath(Bytes limit, bool anyWillDo) const;

    Task m_task;
    std::vector<std::unique_ptr<const SearchSpace>> m_spaces; ///< The densest first.
};

} // namespace weir::schedule
