#include "schedule/anchors.h"

#include "allocate/lifetimes.h"

#include <algorithm>

namespace weir::schedule {
namespace {

template <typename Predicate>
Anchors anchorsFor(const Workload& workload, Predicate isAnchored)
{
    return packByLife(workload, [&](StorageId id) {
        const Storage& storage = workload.storages[id];
        return isAnchored(storage) && !storage.isSeparate ? storage.life : Range{};
    });
}

} // namespace

Anchors packByLife(const Workload& workload, const std::function<Range(StorageId)>& lifeOf)
{
    Anchors anchors;
    std::vector<allocate::Lifetime> items;
    for (const StorageId id : workload.storages.ids()) {
        if (const Range life = lifeOf(id); !life.empty()) {
            anchors.storages.push_back(id);
            items.push_back({workload.storages[id].bytes, life, workload.storages[id].addressStep});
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
