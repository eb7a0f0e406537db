#pragma once

#include "base/task.h"
#include "schedule/schedule.h"

namespace weir::schedule {

/// What a schedule's real program costs.
struct ProgramCost {
    Cycles cycles = 0;
    Bytes constantBytes = 0;
    Bytes streamBytes = 0;
};

struct MeasuredSchedule {
    Schedule schedule;
    ProgramCost cost;
};

/// Ever larger and faster.
using Frontier = std::vector<MeasuredSchedule>;

/// Balanced takes the smallest schedule that is no more than this many times slower than the fastest.
inline constexpr double balancedSlack = 1.02;

/// Lets a search leave out the schedules that need more than `upTo`, but never the first.
struct SearchBound {
    Bytes upTo = 0;
    /// Whether a budget may rule out the fastest within `upTo`. If not, those that no strategy would take go too.
    bool keepsSlower = false;

    friend bool operator==(const SearchBound&, const SearchBound&) = default;
};

/// Called from several threads.
using Measure = std::function<ProgramCost(const Schedule&)>;

/// The schedules found that no other beats on both SRAM and cycles. The limit and strategy in `settings` play no
/// part, so more memory can never select a slower one.
[[nodiscard]] Frontier searchFrontier(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings,
                                      std::optional<SearchBound> bound, weights::Cache& weightCache,
                                      const Measure& measure, const Task& task);

} // namespace weir::schedule
