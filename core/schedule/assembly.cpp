#include "schedule/assembly.h"

#include "base/invariant.h"
#include "schedule/cascades.h"
#include "schedule/separate_io.h"
#include "schedule/staging.h"
#include "schedule/wraps.h"

namespace weir::schedule {
namespace {

/// Returns the end of the highest buffer in SRAM.
Bytes locateResidents(const Route& route, Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    Bytes end = 0;
    for (const auto& [storage, address] : route.atStart) {
        schedule.locations[storage] = {workload.fastRegion(), address};
        end = std::max(end, address + workload.storages[storage].bytes);
    }
    for (const Leg& leg : route.legs) {
        const Run& run = *leg.edge->run;
        const Pattern::Detail& detail = leg.variant->pattern->detail();
        for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
            if (const std::optional<Bytes> address = leg.addresses[buffer]) {
                schedule.locations[run.buffers[buffer]] = {workload.fastRegion(), *address, detail.slots[buffer]};
                end = std::max(end, *address + detail.sizes[buffer]);
            }
        }
    }
    return end;
}

/// Returns the size of the arena. DRAM is plentiful, so tensors there are kept whole through every run that uses them.
Bytes locateSpills(const Route& route, Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    IdVector<StorageId, Range> lives;
    for (const Storage& storage : workload.storages) {
        lives.push_back(storage.life);
    }
    for (const Leg& leg : route.legs) {
        for (const StorageId storage : leg.edge->run->buffers) {
            lives[storage] = lives[storage].hull(leg.edge->run->nodes);
        }
    }
    const Anchors spilled = packByLife(workload, [&](StorageId storage) {
        return schedule.locations[storage].region == program::arenaRegion ? lives[storage] : Range{};
    });
    for (const StorageId storage : spilled.storages) {
        schedule.locations[storage].address = spilled.addresses[storage].value();
    }
    return spilled.end;
}

} // namespace

Schedule assemble(std::shared_ptr<const Workload> workload, const NodeCosts& costs, const Encodings& encodings,
                  const Route& route, Bytes limit)
{
    Schedule schedule;
    schedule.workload = std::move(workload);
    schedule.locations.resize(schedule.workload->storages.size());
    for (const Leg& leg : route.legs) {
        for (const NodeChoice& choice : leg.variant->nodes) {
            const int node = static_cast<int>(schedule.nodes.size());
            const bool hasWeights = schedule.workload->nodes[node].hasWeights();
            schedule.nodes.push_back(
                {choice.block, choice.liesFlat, hasWeights ? encodings.of(node, choice) : nullptr});
        }
    }
    if (schedule.workload->settings.deployment.separateIo) {
        locateSeparateStorages(schedule);
    }
    Bytes sramBytes = locateResidents(route, schedule);
    stageWeights(route, costs, encodings, limit, schedule);
    for (const WeightLoad& load : schedule.loads) {
        sramBytes = std::max(sramBytes, load.bytes.end);
    }
    ensure(sramBytes <= limit, "a schedule exceeds its limit");
    schedule.arenaBytes = schedule.workload->hasCache() ? locateSpills(route, schedule) : sramBytes;
    schedule.cacheBytes = schedule.workload->hasCache() ? sramBytes : 0;
    schedule.cascades = describeCascades(*schedule.workload, costs, route, sramBytes);
    cutAtWraps(schedule);
    return schedule;
}

} // namespace weir::schedule
