#pragma once

#include "schedule/route.h"
#include "schedule/schedule.h"

namespace weir::schedule {

/// Fills in a schedule's steps and loads from a route.
///
/// It walks the kernels in order with a rough clock. Whenever the DMA engine would stand idle, it starts the next
/// weights, in a depth slice as large as time and the free bytes allow. What the route set aside for a node
/// guarantees room for its weights at the last moment; any other node's are loaded only if that comes for free.
void stageWeights(const Route& route, const NodeCosts& costs, const Encodings& encodings, Bytes limit,
                  Schedule& schedule);

} // namespace weir::schedule
