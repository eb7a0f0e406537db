#include "schedule/search/preallocation.h"

#include "allocate/live_ranges.h"

#include <algorithm>

namespace weir::schedule {
namespace {

template <typename Predicate>
Preallocation preallocate(const Workload& workload, Predicate isChosen)
{
    return packByLiveRange(workload, [&](StorageId id) {
        const Storage& storage = workload.storages[id];
        return isChosen(storage) && !storage.isSeparate ? storage.liveRange : Range{};
    });
}

} // namespace

Preallocation packByLiveRange(const Workload& workload, const std::function<Range(StorageId)>& liveRangeOf)
{
    Preallocation preallocation;
    std::vector<allocate::LiveRange> items;
    for (const StorageId id : workload.storages.ids()) {
        if (const Range range = liveRangeOf(id); !range.empty()) {
            preallocation.storages.push_back(id);
            items.push_back({workload.storages[id].bytes, range, workload.storages[id].addressStep});
        }
    }
    const allocate::Packing packing = allocate::placeByLiveRange(items);
    preallocation.end = packing.bytes;
    preallocation.addresses.resize(workload.storages.size());
    for (std::size_t item = 0; item < items.size(); ++item) {
        preallocation.addresses[preallocation.storages[item]] = packing.addresses[item];
    }
    return preallocation;
}

std::vector<Preallocation> proposePreallocations(const Workload& workload)
{
    std::vector<Preallocation> sets = {preallocate(workload, [](const Storage&) { return false; })};
    if (workload.hasCache()) {
        return sets;
    }
    const auto isOnCpu = [](const Node& node) { return node.kind == NodeKind::Cpu; };
    if (std::any_of(workload.nodes.begin(), workload.nodes.end(), isOnCpu)) {
        sets.push_back(preallocate(workload, [](const Storage& storage) { return storage.staysInArena; }));
    }
    sets.push_back(preallocate(workload, [](const Storage&) { return true; }));
    return sets;
}

} // namespace weir::schedule
