#include "schedule/anchors.h"

#include "allocate/lifetimes.h"

#include <algorithm>

namespace weir::schedule {
namespace {

template <typename Predicate>
Anchors anchorsFor(const Workload& workload, Predicate isAnchored)
{
    Anchors anchors;
    std::vector<allocate::Lifetime> items;
    for (const StorageId id : workload.storages.ids()) {
        if (const Storage& storage = workload.storages[id]; isAnchored(storage) && !storage.isSeparate) {
            anchors.storages.push_back(id);
            items.push_back({storage.bytes, storage.life, storage.addressStep});
        }
    }
    const allocate::Packing packing = allocate::placeByLifetime(items);
    anchors.end = packing.bytes;
    anchors.addresses.resize(workload.storages.size());
    for (std::size_t item = 0; item < items.size(); ++item) {
        anchors.addresses[anchors.storages[item]] = packing.addresses[item];
    }
    return anchors;
}

} // namespace

std::vector<Anchors> proposeAnchors(const Workload& workload)
{
    std::vector<Anchors> sets = {anchorsFor(workload, [](const Storage&) { return false; })};
    if (workload.hasCache()) {
        return sets;
    }
    const auto isOnCpu = [](const Node& node) { return node.kind == NodeKind::Cpu; };
    if (std::any_of(workload.nodes.begin(), workload.nodes.end(), isOnCpu)) {
        sets.push_back(anchorsFor(workload, [](const Storage& storage) { return storage.staysInArena; }));
    }
    sets.push_back(anchorsFor(workload, [](const Storage&) { return true; }));
    return sets;
}

} // namespace weir::schedule
