#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Settles all that the search takes as given: the order, which values share storage, rows, layouts and pins.
[[nodiscard]] Workload prepareWorkload(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings);

/// The same with projections before their main branches, if there are any for which that may pay.
[[nodiscard]] std::optional<Workload> withShortcutsFirst(const Workload& usual);

/// The same with sequences left as rows.
[[nodiscard]] Workload withoutAxisSwaps(const Workload& swapped);

/// The same with these storages in bricks, whatever the padding. They must all have `couldUseBricks`.
[[nodiscard]] Workload withBricks(Workload workload, const std::vector<StorageId>& storages);

} // namespace weir::schedule
