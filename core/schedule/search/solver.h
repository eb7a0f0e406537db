#pragma once

#include "base/lazy.h"
#include "base/task.h"
#include "schedule/schedule.h"
#include "schedule/search/cut_graph.h"
#include "schedule/search_work.h"

namespace weir::schedule {

/// Finds a schedule for any limit. What it works out for one limit serves the next, and changes no answer. Thread-safe.
class Solver {
public:
    Solver(const std::shared_ptr<const graph::Graph>& graph, const SearchSettings& settings,
           weights::Cache& weightCache, SearchWork& work, const Task& task);
    ~Solver();

    struct Solution {
        Bytes limit = 0;
        Schedule schedule;
        std::array<Bytes, 2> likelyLimits{}; ///< Limits at which much the same schedule might still be found.
        double placementLoss = 1;            ///< The factor by which it costs more than if only live bytes had to fit.
        double slowdownForFewCommands = 1;   ///< The same, against any number of stripes.
    };

    /// None if nothing fits, or only with more stripes than a stream holds. A small network gets one for each lowering
    /// and layout, since estimates cannot rank those. So does a modest one at the ample limit.
    [[nodiscard]] std::vector<Solution> solve(Bytes limit, const Task& task) const;

    /// For the least limit that fits, to within a quarter of a per cent, or two per cent in the largest networks.
    /// That may take no more than the usual number of stripes.
    [[nodiscard]] std::vector<Solution> solveLeast(const Task& task) const;

    /// The least limits if only live bytes had to fit. In most networks they are equal.
    struct LeastLiveBytes {
        Bytes usual = 0;    ///< With a number of stripes in proportion to the network.
        Bytes thinnest = 0; ///< With as many as a command stream can hold.
    };

    [[nodiscard]] const LeastLiveBytes& leastLiveBytes(const Task& task) const;

    /// A limit that holds the fastest variants and all the weights.
    [[nodiscard]] Bytes ampleLimit() const { return m_ampleLimit; }

    [[nodiscard]] bool hasLongAttentionInCache() const { return m_hasLongAttentionInCache; }

    [[nodiscard]] int nodeCount() const;
    [[nodiscard]] bool isSmall() const;

private:
    /// The search under one lowering and one choice of layouts.
    struct SearchSpace;
    struct FoundPath;

    using SearchSpaces = std::span<const std::unique_ptr<const SearchSpace>>;

    [[nodiscard]] Bytes findAmpleLimit() const;
    [[nodiscard]] std::optional<FoundPath> bestPath(SearchSpaces spaces, Bytes limit, const Task& task,
                                                    StripeSavings leastSavings = {}) const;
    /// For a cache, where placing took more stripes than the cheapest path had.
    [[nodiscard]] FoundPath withUsualStripes(FoundPath found, const Task& task) const;
    /// Placing can take thinner stripes than were counted on. The limit then rises until they are few enough.
    [[nodiscard]] FoundPath withinBounds(FoundPath found, const Task& task) const;
    [[nodiscard]] std::vector<Solution> solveLeastFrom(Bytes bound, const Task& task) const;
    [[nodiscard]] static Solution solutionOf(const FoundPath& found, const Task& task);

    std::vector<std::unique_ptr<const SearchSpace>> m_spaces; ///< The fastest first.
    std::vector<const SearchSpace*> m_densest;                ///< Of each lowering.
    Bytes m_ampleLimit = 0;
    bool m_hasLongAttentionInCache = false;
    Lazy<LeastLiveBytes> m_leastLiveBytes;
};

} // namespace weir::schedule
