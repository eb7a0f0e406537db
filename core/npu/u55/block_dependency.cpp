#include "npu/u55/block_dependency.h"

#include "npu/block_dependency.h"
#include "npu/u55/blocks.h"

namespace weir::npu::u55 {

int largestBlockDependency(const program::Kernel& previous, const program::Kernel& kernel, const ChipSpec& spec)
{
    constexpr int largest = 3;
    const bool overwritesTable = spec.sharesTableBanks() && previous.usesTable() && !kernel.usesTable();
    return overwritesTable ? 0 : safeBlockDependency(previous, kernel, {largest, jobDepth(kernel)});
}

} // namespace weir::npu::u55
