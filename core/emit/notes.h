#pragma once

#include "schedule/schedule.h"

namespace weir::emit {

/// Storages are numbered first, then loads.
[[nodiscard]] inline program::BufferId bufferOf(schedule::StorageId storage)
{
    return program::BufferId{indexOf(storage)};
}

[[nodiscard]] inline program::BufferId bufferOfLoad(const schedule::Workload& workload, int load)
{
    return program::BufferId{workload.storages.count() + load};
}

/// What ties a schedule's commands to layers, cascades and buffers. Operations are numbered by Node::number.
[[nodiscard]] program::Notes notesOf(const schedule::Schedule& schedule);

} // namespace weir::emit
