#pragma once

#include "schedule/workload.h"

namespace weir::schedule {

/// Gives each value its storage, and each storage its live range. Two values share one where that is safe:
///
///     y = RESHAPE(x)     y is x under another name, and the copy becomes a NOP
///     y = ADD(x, z)      y takes the place of x, element by element, if nothing reads x later
void assignStorage(Workload& workload);

} // namespace weir::schedule
