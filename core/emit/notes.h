#pragma once

#include "schedule/schedule.h"

namespace weir::emit {

/// Storages are numbered first, then loads.
[[nodiscard]] inline isa::BufferId bufferOf(schedule::StorageId storage)
{
    return isa::BufferId{indexOf(storage)};
}

[[nodiscard]] inline isa::BufferId bufferOfLoad(const schedule::Workload& workload, int load)
{
    return isa::BufferId{workload.storages.count() + load};
}

/// What ties a schedule's commands to layers, cascades and buffers. Operations are numbered as its nodes are.
[[nodiscard]] isa::Notes notesOf(const schedule::Schedule& schedule);

} // namespace weir::emit
