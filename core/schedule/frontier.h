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

/// Called from several threads.
using Measure = std::function<ProgramCost(const Schedule&)>;

/// The schedules found that no other beats on both SRAM and cycles. The limit and strategy in `settings` play no
/// part, so more memory can never select a slower one. With `upTo`, it may leave out those that no strategy
/// would take under that limit, but never the first.
[[nodiscard]] Frontier searchFrontier(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings,
                                      std::optional<Bytes> upTo, weights::Cache& weightCache, const Measure& measure,
                                      const Task& task);

} // namespace weir::schedule
