#pragma once

#include "npu/kernel_plan.h"
#include "npu/u85/hardware.h"

namespace weir::npu::u85 {

/// Best first: the best plan for each block depth and weight format, or just one for a kernel without weights.
[[nodiscard]] std::vector<KernelPlan> searchPlans(const KernelQuery& query, const Hardware& hardware);

} // namespace weir::npu::u85
