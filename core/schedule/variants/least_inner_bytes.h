#pragma once

#include "schedule/variants/run.h"

namespace weir::schedule {

/// What a cascade of the thinnest stripes needs at once for the tensors that live only inside it, without cutting it
/// into stripes. It errs low.
[[nodiscard]] Bytes leastInnerBytes(const Workload& workload, const Run& run);

} // namespace weir::schedule
