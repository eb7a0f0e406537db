#pragma once

#include "npu/kernel_plan.h"
#include "npu/u85/hardware.h"

namespace weir::npu::u85 {

/// Best first: the best plan for each block depth and weight format, or just one for a kernel without weights.
[[nodiscard]] std::vector<KernelPlan> searchPlans(const KernelQuery& query, const Hardware& hardware);

/// Those with a block near this one's that fit the usual share of the buffers.
[[nodiscard]] std::vector<KernelSetup> searchNearbySetups(const KernelSetup& setup, program::Kernel kernel,
                                                          const ChipSpec& spec);

} // namespace weir::npu::u85
