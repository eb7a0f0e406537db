#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Turns kernels of height 1 into kernels of width 1 where their tensors are plain sequences. The bytes do not move.
void swapSequenceAxes(Workload& workload);

/// Finds the rows of each storage from its views, and decides whether it can roll and whether it uses bricks.
void findRowsAndLayouts(Workload& workload);

void switchToBricks(Workload& workload, const std::vector<StorageId>& storages);

} // namespace weir::schedule
