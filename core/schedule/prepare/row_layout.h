#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Turns kernels of height 1 into kernels of width 1 where their tensors are plain sequences. The bytes do not move.
void swapSequenceAxes(Workload& workload);

/// Finds the rows of each storage from its views, and decides whether it can roll and whether it uses bricks.
void findRowsAndLayouts(Workload& workload);

void switchToBricks(Workload& workload, const std::vector<StorageId>& storages);

/// No known stream has a chain in stripes, so a conservative schedule has none.
[[nodiscard]] inline bool staysWhole(const Workload& workload, const Node& node)
{
    return workload.settings.avoids(Behaviour::StripedChain) && !node.links.empty();
}

/// Whether a kernel would do the same with its height as its width.
[[nodiscard]] inline bool canExchangeAxes(const Node& node)
{
    return node.window.upscale == program::Upscale::None && !program::isResize(node.compute->arithmetic.kind) &&
           !node.isMatrixProduct() && !node.isTakenApart && node.outputOrder == program::AxisOrder::Hwc;
}

} // namespace weir::schedule
