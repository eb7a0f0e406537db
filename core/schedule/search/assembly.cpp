#include "schedule/search/assembly.h"

#include "base/invariant.h"
#include "schedule/loads/load_scheduler.h"
#include "schedule/prepare/separate_io.h"
#include "schedule/search/cascade_summaries.h"
#include "schedule/search/preallocation.h"
#include "schedule/wraps.h"

#include <algorithm>
#include <map>

namespace weir::schedule {
namespace {

/// Returns the bytes of SRAM that each takes.
std::vector<ByteRange> locateResidents(const PlacedPath& path, Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    std::vector<ByteRange> taken;
    for (const auto& [storage, address] : path.atStart) {
        schedule.locations[storage] = {workload.fastRegion(), address};
        taken.push_back({address, address + workload.storages[storage].bytes});
    }
    for (const PlacedRun& placed : path.runs) {
        const Run& run = *placed.run;
        const StripedRun& striped = *placed.variant->striped;
        for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
            if (const std::optional<Bytes> address = placed.addresses[buffer]) {
                schedule.locations[run.buffers[buffer]] = {workload.fastRegion(), *address,
                                                           striped.slotCounts()[buffer]};
                taken.push_back({*address, *address + striped.sizes()[buffer]});
            }
        }
    }
    return taken;
}

/// Buffers at the top of the limit can leave bytes that nothing ever uses. This moves what lies above those down, and
/// returns the end of the highest buffer.
Bytes closeGaps(std::vector<ByteRange> taken, Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    const Bytes step = std::max<Bytes>(alignment, workload.settings.deployment.tensorAlignment);
    std::ranges::sort(taken);
    std::map<Bytes, Bytes> shiftFrom = {{0, 0}};
    Bytes shift = 0;
    Bytes end = 0;
    for (const ByteRange bytes : taken) {
        if (bytes.begin - end >= step) {
            shiftFrom[bytes.begin] = shift += roundDown(bytes.begin - end, step);
        }
        end = std::max(end, bytes.end);
    }
    const auto shiftAt = [&](Bytes address) { return std::prev(shiftFrom.upper_bound(address))->second; };
    for (Location& location : schedule.locations) {
        location.address -= location.region == workload.fastRegion() ? shiftAt(location.address) : 0;
    }
    for (WeightLoad& load : schedule.loads) {
        const Bytes down = shiftAt(load.bytes.begin);
        load.bytes = {load.bytes.begin - down, load.bytes.end - down};
    }
    return end - shift;
}

/// Returns the size of the arena. DRAM is plentiful, so tensors there are kept whole through every run that uses them.
Bytes locateSpills(const PlacedPath& path, Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    IdVector<StorageId, Range> lives;
    for (const Storage& storage : workload.storages) {
        lives.push_back(storage.liveRange);
    }
    for (const PlacedRun& placed : path.runs) {
        for (const StorageId storage : placed.run->buffers) {
            lives[storage] = lives[storage].hull(placed.run->nodes);
        }
    }
    for (const StorageId storage : workload.storages.ids()) {
        lives[storage] = schedule.locations[storage].region == program::arenaRegion ? lives[storage] : Range();
    }
    const Preallocation spilled(workload, lives);
    for (const Preallocation::Entry& entry : spilled.entries()) {
        schedule.locations[entry.storage].address = entry.bytes.begin;
    }
    return spilled.end();
}

} // namespace

Schedule assemble(std::shared_ptr<const Workload> workload, const NodeCosts& costs, const Encodings& encodings,
                  const PlacedPath& path, Bytes limit, const Task& task)
{
    Schedule schedule;
    schedule.workload = std::move(workload);
    schedule.locations.resize(schedule.workload->storages.size());
    for (const PlacedRun& placed : path.runs) {
        for (int node = placed.run->nodes.begin; node < placed.run->nodes.end; ++node) {
            const NodeChoice& choice = placed.variant->node(node - placed.run->nodes.begin);
            const bool hasWeights = schedule.workload->nodes[node].hasWeights();
            schedule.nodes.push_back({choice.plan != nullptr ? choice.plan->setup : npu::KernelSetup{},
                                      choice.emittedAsRow, hasWeights ? encodings.of(node, choice, task) : nullptr});
        }
    }
    if (schedule.workload->settings.deployment.separateIo) {
        locateSeparateStorages(schedule);
    }
    std::vector<ByteRange> taken = locateResidents(path, schedule);
    scheduleLoads(path, costs, limit, schedule);
    std::ranges::transform(schedule.loads, std::back_inserter(taken), &WeightLoad::bytes);
    const Bytes sramBytes = closeGaps(std::move(taken), schedule);
    ensure(sramBytes <= limit, "a schedule exceeds its limit");
    schedule.arenaBytes = schedule.workload->hasCache() ? locateSpills(path, schedule) : sramBytes;
    schedule.cacheBytes = schedule.workload->hasCache() ? sramBytes : 0;
    schedule.cascades = summariseCascades(schedule, costs, path);
    cutAtWraps(schedule);
    return schedule;
}

} // namespace weir::schedule
