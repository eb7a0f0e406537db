#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Turns the user's pins into constraints on nodes, and says why wherever one cannot hold.
void applyPins(Workload& workload);

} // namespace weir::schedule
