#pragma once

#include "verify/common/probe.h"

namespace weir::verify::u55 {

/// As NpuJudge::probes().
[[nodiscard]] std::vector<Probe> familyProbes(Accelerator accelerator);

} // namespace weir::verify::u55
