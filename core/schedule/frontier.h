#pragma once

#include "base/task.h"
#include "schedule/schedule.h"
#include "schedule/search_work.h"

namespace weir::schedule {

/// What a schedule's real program costs.
struct ProgramCost {
    Cycles cycles = 0;
    Bytes constantBytes = 0;
    Bytes streamBytes = 0;
    bool fitsDriver = true;  ///< No stream is longer than the driver takes.
    std::int64_t serial = 0; ///< If not 0, whatever measured the program knows it again by this.
};

struct MeasuredSchedule {
    Schedule schedule;
    ProgramCost cost;
    /// Only in a frontier's first schedule, and only if thinner stripes were left out: about the SRAM that they need.
    std::optional<Bytes> bytesWithThinnerStripes;
    /// The factor on its time, by the search's estimates, for which it has no more than the usual number of stripes.
    double slowdownForFewCommands = 1;
};

/// Ever larger and faster.
using Frontier = std::vector<std::shared_ptr<const MeasuredSchedule>>;

/// Those of these schedules that no other beats.
[[nodiscard]] Frontier undominated(Frontier schedules);

/// Balanced takes the smallest schedule that is no more than this many times slower than the fastest.
inline constexpr double balancedSlack = 1.02;

/// Lets a search leave out schedules that a caller would not take, but never the first.
struct SearchBound {
    Bytes upTo = 0;
    /// The factor by which a schedule may be slower than the fastest within `upTo`, and still be wanted.
    double slack = balancedSlack;
    /// Whether to try a little more than the least SRAM too, so that the user can be told what the least costs.
    bool triesNextToLeast = false;
    /// Whether the caller goes on to refinedFor(upTo). Spans that cannot beat what that finds are left out too.
    bool willBeRefined = false;

    friend bool operator==(const SearchBound&, const SearchBound&) = default;
};

/// Called from several threads.
using Measure = std::function<ProgramCost(const Schedule&)>;

/// Finds the schedules that no other beats on both SRAM and cycles. It keeps what it has solved, which changes no
/// answer. Thread-safe.
class FrontierSearch {
public:
    /// The cache must outlive it.
    FrontierSearch(const std::shared_ptr<const graph::Graph>& graph, const SearchSettings& settings,
                   weights::Cache& weightCache, Measure measure, const Task& task);
    ~FrontierSearch();

    /// With a bound, a strategy takes the same schedule from it as from the whole.
    [[nodiscard]] Frontier frontier(std::optional<SearchBound> bound, const Task& task) const;

    /// With one more schedule, if closing in on this limit finds a faster one than the frontier has within it. A larger
    /// limit never ends with a slower one, but by chance in a long program.
    [[nodiscard]] Frontier refinedFor(Frontier frontier, Bytes limit, const Task& task) const;

    /// For a search without Technique::FewCommands, the frontier of one with it, and a limit below that. It adds its
    /// own least schedule, and the fastest that closing in on the limit finds.
    [[nodiscard]] Frontier withThinnerStripes(Frontier frontier, Bytes limit, const Task& task) const;

    [[nodiscard]] const SearchWork& work() const;

private:
    class Implementation;
    std::unique_ptr<const Implementation> m_implementation;
};

} // namespace weir::schedule
