#include "schedule/search/assembly.h"

#include "base/invariant.h"
#include "schedule/loads/load_scheduler.h"
#include "schedule/prepare/separate_io.h"
#include "schedule/search/cascade_summaries.h"
#include "schedule/search/preallocation.h"
#include "schedule/wraps.h"

namespace weir::schedule {
namespace {

/// Returns the end of the highest buffer in SRAM.
Bytes locateResidents(const PlacedPath& path, Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    Bytes end = 0;
    for (const auto& [storage, address] : path.atStart) {
        schedule.locations[storage] = {workload.fastRegion(), address};
        end = std::max(end, address + workload.storages[storage].bytes);
    }
    for (const PlacedRun& placed : path.runs) {
        const Run& run = *placed.run;
        const StripedRun& striped = *placed.variant->striped;
        for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
            if (const std::optional<Bytes> address = placed.addresses[buffer]) {
                schedule.locations[run.buffers[buffer]] = {workload.fastRegion(), *address, striped.slots()[buffer]};
                end = std::max(end, *address + striped.sizes()[buffer]);
            }
        }
    }
    return end;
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
    Bytes sramBytes = locateResidents(path, schedule);
    scheduleLoads(path, costs, limit, schedule);
    for (const WeightLoad& load : schedule.loads) {
        sramBytes = std::max(sramBytes, load.bytes.end);
    }
    ensure(sramBytes <= limit, "a schedule exceeds its limit");
    schedule.arenaBytes = schedule.workload->hasCache() ? locateSpills(path, schedule) : sramBytes;
    schedule.cacheBytes = schedule.workload->hasCache() ? sramBytes : 0;
    schedule.cascades = summariseCascades(schedule, costs, path);
    cutAtWraps(schedule);
    return schedule;
}

} // namespace weir::schedule
