#pragma once

#include "schedule/search/least_live_bytes.h"
#include "schedule/variants/placed_run.h"

namespace weir::schedule {

/// Only runs without a window of several rows count here, since an image's rows bound the stripes of the others.
[[nodiscard]] std::int64_t stripesAddedBy(const Workload& workload, const PlacedPath& path);

/// In proportion to the network, so that commands do not dwarf the rest of a file, nor their time the compile.
[[nodiscard]] std::int64_t usualMostStripes(const Workload& workload, const NodeCosts& costs);

/// A little under what the driver takes, by the usual length of a command.
[[nodiscard]] std::int64_t mostStripesInStream(const Workload& workload);

/// About the least limit at which such runs of the path take no more than so many stripes beyond their fewest.
[[nodiscard]] Bytes leastLimitWithin(const RunTable& runs, const LeastLivePath& path, std::int64_t mostStripes);

} // namespace weir::schedule
