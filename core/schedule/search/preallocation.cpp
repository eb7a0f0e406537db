#include "schedule/search/preallocation.h"

#include "schedule/tuning.h"

#include <algorithm>

namespace weir::schedule {
namespace {

/// The runs of a path during which each storage is whole in SRAM, and what each run needs besides.
struct PathLives {
    IdVector<StorageId, Range> runs;
    std::vector<allocate::LiveRange> temporaries;
};

PathLives livesAlong(const RunTable& runs, const std::vector<const CutGraph::Edge*>& path)
{
    const Workload& workload = runs.workload();
    PathLives lives = {IdVector<StorageId, Range>(workload.storages.size())};
    const int count = static_cast<int>(path.size());
    for (int step = 0; step < count; ++step) {
        const Run& run = runs.run(path[step]->run);
        const Spills spills = spillsOf(workload, run, path[step]->spills);
        Bytes temporary = path[step]->cheapest.variant->heldBytes;
        for (std::size_t buffer = 0; buffer < spills.size(); ++buffer) {
            const Storage& storage = workload.storages[run.buffers[buffer]];
            if (!spills[buffer] && (run.isLiveIn(storage) || run.isLiveOut(storage))) {
                Range& life = lives.runs[run.buffers[buffer]];
                life = life.hull({step, step + 1});
                temporary -= storage.bytes;
            }
        }
        if (temporary > 0) {
            lives.temporaries.push_back({roundUp(temporary, alignment), {step, step + 1}});
        }
    }
    for (const StorageId id : workload.storages.ids()) {
        if (const Storage& storage = workload.storages[id]; !workload.hasCache() && !storage.isSeparate) {
            Range& life = lives.runs[id];
            life = storage.liveRange.begin < 0 ? life.hull({-1, 1}) : life;
            life = storage.liveRange.end > workload.nodeCount() ? life.hull({count, count + 1}) : life;
        }
    }
    return lives;
}

} // namespace

Preallocation::Preallocation(const Workload& workload, const IdVector<StorageId, Range>& lives,
                             std::vector<allocate::LiveRange> reserved)
    : m_addresses(workload.storages.size())
{
    std::vector<allocate::LiveRange> items = std::move(reserved);
    std::size_t item = items.size();
    for (const StorageId id : workload.storages.ids()) {
        if (const Storage& storage = workload.storages[id]; !lives[id].empty()) {
            m_entries.push_back({id, storage.liveRange.begin});
            items.push_back({storage.bytes, lives[id], storage.addressStep});
        }
    }
    const allocate::Packing packing = allocate::placeByLiveRange(items);
    for (Entry& entry : m_entries) {
        const Bytes address = packing.addresses[item++];
        entry.bytes = {address, address + workload.storages[entry.storage].bytes};
        m_addresses[entry.storage] = address;
        m_end = std::max(m_end, entry.bytes.end);
    }
    std::ranges::stable_sort(m_entries, {}, &Entry::birth);
}

std::span<const Preallocation::Entry> Preallocation::bornDuring(Range nodes) const
{
    const auto first = std::ranges::lower_bound(m_entries, nodes.begin, {}, &Entry::birth);
    return {first, std::ranges::lower_bound(first, m_entries.end(), nodes.end, {}, &Entry::birth)};
}

std::optional<Preallocation> preallocate(const RunTable& runs, const CutGraph& graph, Preallocated which)
{
    if (which == Preallocated::Nothing) {
        return Preallocation();
    }
    const Workload& workload = runs.workload();
    PathLives lives = livesAlong(runs, graph.cheapestPath());
    if (which == Preallocated::All) {
        return Preallocation(workload, lives.runs, std::move(lives.temporaries));
    }
    bool hasAny = false;
    for (const StorageId id : workload.storages.ids()) {
        const Storage& storage = workload.storages[id];
        Range& life = lives.runs[id];
        const bool isChosen = which == Preallocated::UsedByCpu ? storage.staysInArena : life.size() >= tuning::longLife;
        const bool isAtEnd = storage.liveRange.begin < 0 || (which == Preallocated::UsedByCpu && storage.isOutput);
        hasAny |= isChosen && !life.empty() && !isAtEnd;
        // By nodes, so that what a cascade consumes leaves its place to what it makes.
        life = (isChosen || isAtEnd) && !life.empty() ? storage.liveRange : Range();
    }
    return hasAny ? std::optional(Preallocation(workload, lives.runs)) : std::nullopt;
}

} // namespace weir::schedule
