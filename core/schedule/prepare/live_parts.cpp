#include "schedule/prepare/live_parts.h"

#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"

#include <algorithm>

namespace weir::schedule {
namespace {

/// With the bytes that each node touches as `during`.
void listTouches(Workload& workload)
{
    for (int position = 0; position < workload.nodeCount(); ++position) {
        const Node& node = workload.nodes[position];
        for (const StorageId id : node.touched) {
            Storage& storage = workload.storages[id];
            const bool touchesAll = node.kind != NodeKind::Kernel && node.kind != NodeKind::Nop;
            storage.liveParts.push_back({position, {0, touchesAll ? storage.bytes : 0}});
        }
        for (int role = 0; role <= node.outputRole() && node.kind == NodeKind::Kernel; ++role) {
            if (const Operand& operand = node.operand(role); exists(operand.storage)) {
                const Range all = {0, node.height()};
                const ByteRange bytes = storageBytes(workload, operand).of(rowsTouched(node, role, all));
                ByteRange& touched = workload.storages[operand.storage].liveParts.back().during;
                touched = touched.hull({roundDown(bytes.begin, alignment), roundUp(bytes.end, alignment)});
            }
        }
    }
}

/// A byte is live if it lies among those touched so far, and among those still to be touched.
void widenTouches(Storage& storage)
{
    const ByteRange whole = {0, storage.bytes};
    ByteRange toCome = storage.isOutput ? whole : ByteRange();
    std::vector<LivePart>& parts = storage.liveParts;
    for (std::size_t index = parts.size(); index-- > 0;) {
        parts[index].after = toCome;
        toCome = toCome.hull(parts[index].during);
    }
    ByteRange soFar = storage.liveRange.begin < 0 ? whole : ByteRange();
    const auto shared = [&](ByteRange bytes) {
        return soFar.overlaps(bytes) ? soFar.intersection(bytes) : ByteRange();
    };
    for (LivePart& part : parts) {
        soFar = soFar.hull(storage.isOutput && &part == &parts.back() ? whole : part.during);
        part.during = shared(part.after.hull(part.during));
        part.after = shared(part.after);
    }
}

bool freesMuch(const Storage& storage)
{
    return std::ranges::any_of(storage.liveParts, [&](const LivePart& part) {
        return part.node + 1 < storage.liveRange.end &&
               (storage.bytes - part.after.size()) * tuning::freePartDivisor >= storage.bytes;
    });
}

} // namespace

void findLiveParts(Workload& workload)
{
    for (Storage& storage : workload.storages) {
        storage.liveParts.clear();
    }
    // In a cache, such a tensor can go to DRAM instead.
    if (!workload.settings.allows(Technique::Overlay) || workload.hasCache()) {
        return;
    }
    std::vector<int> cpuNodes;
    for (int position = 0; position < workload.nodeCount(); ++position) {
        if (workload.nodes[position].kind == NodeKind::Cpu) {
            cpuNodes.push_back(position);
        }
    }
    listTouches(workload);
    for (Storage& storage : workload.storages) {
        widenTouches(storage);
        // The runtime takes a tensor to be whole from one NPU operator to the next.
        const auto isOverCpu = [&](const LivePart& part) {
            const auto cpu = std::ranges::upper_bound(cpuNodes, part.node);
            const int next = &part == &storage.liveParts.back() ? storage.liveRange.end : (&part + 1)->node + 1;
            return part.after.size() < storage.bytes && cpu != cpuNodes.end() && *cpu < next;
        };
        if (storage.isState || storage.isSeparate || !freesMuch(storage) ||
            std::ranges::any_of(storage.liveParts, isOverCpu)) {
            storage.liveParts = std::vector<LivePart>();
        }
    }
}

} // namespace weir::schedule
