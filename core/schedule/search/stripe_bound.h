#pragma once

#include "schedule/search/cut_graph.h"
#include "schedule/search/least_live_bytes.h"
#include "schedule/variants/placed_run.h"

namespace weir::schedule {

/// Only runs without a window of several rows count here, since an image's rows bound the stripes of the others.
[[nodiscard]] std::int64_t stripesAddedBy(const Workload& workload, const PlacedPath& path);

/// What one run of a path adds.
struct RunStripes {
    int firstNode = 0;
    std::int64_t stripes = 0;
};

[[nodiscard]] std::vector<RunStripes> stripesByRun(const Workload& workload, const PlacedPath& path);

/// What to try next, if a path that was found with these savings has clearly too many stripes.
[[nodiscard]] std::optional<StripeSavings> furtherSavings(StripeSavings savings, std::span<const RunStripes> path,
                                                          std::int64_t mostStripes);

/// With a cache, makes a costed graph anew until its cheapest path has the usual number of stripes. Gives the savings
/// that it then has. A cache always allows that, since any tensor can lie in DRAM.
[[nodiscard]] StripeSavings saveStripes(CutGraph& graph, const RunTable& runs, Bytes limit, StripeSavings savings,
                                        const Task& task);

/// Whether a cache of the usual size would cut runs without a window into very many stripes.
[[nodiscard]] bool isLongAttentionInCache(const Workload& workload);

/// In proportion to the network, so that commands do not dwarf the rest of a file, nor their time the compile. It
/// bounds the least schedule or, with a cache, every one.
[[nodiscard]] std::int64_t usualMostStripes(const Workload& workload, const NodeCosts& costs);

/// A little under what the driver takes, by the usual length of a command.
[[nodiscard]] std::int64_t mostStripesInStream(const Workload& workload);

/// About the least limit at which such runs of the path take no more than so many stripes beyond their fewest.
[[nodiscard]] Bytes leastLimitWithin(const RunTable& runs, const LeastLivePath& path, std::int64_t mostStripes);

} // namespace weir::schedule
