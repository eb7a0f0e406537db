#pragma once

#include "schedule/workload.h"

#include <functional>

namespace weir::schedule {

/// Addresses that are settled before the search, with the whole network in view. The search places each run knowing
/// only the past, and so can strand a long-lived tensor in the middle of the space that a CPU operator needs later.
struct Anchors {
    std::vector<StorageId> storages;
    IdVector<StorageId, std::optional<Bytes>> addresses;
    Bytes end = 0;
};

/// Places storages whole, each for the life that it is given. Those with an empty one are left out.
[[nodiscard]] Anchors packByLife(const Workload& workload, const std::function<Range(StorageId)>& lifeOf);

/// The sets worth trying, beginning with the empty one.
[[nodiscard]] std::vector<Anchors> proposeAnchors(const Workload& workload);

} // namespace weir::schedule
