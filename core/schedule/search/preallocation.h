#pragma once

#include "schedule/workload.h"

#include <functional>

namespace weir::schedule {

/// Addresses that are settled before the search, with the whole network in view. The search places each run knowing
/// only the past, and so can strand a long-lived tensor in the middle of the space that a CPU operator needs later.
struct Preallocation {
    std::vector<StorageId> storages;
    IdVector<StorageId, std::optional<Bytes>> addresses;
    Bytes end = 0;
};

/// Places storages whole, each for the live range that it is given. Those with an empty one are left out.
[[nodiscard]] Preallocation packByLiveRange(const Workload& workload,
                                            const std::function<Range(StorageId)>& liveRangeOf);

/// The sets worth trying, beginning with the empty one.
[[nodiscard]] std::vector<Preallocation> proposePreallocations(const Workload& workload);

} // namespace weir::schedule
