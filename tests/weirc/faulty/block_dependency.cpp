#include "npu/u55/block_dependency.h"

/// The linker takes this instead of the library's, which makes a `weirc` whose kernels race each other.
int weir::npu::u55::largestBlockDependency(const program::Kernel& /*previous*/, const program::Kernel& /*kernel*/,
                                           const ChipSpec& /*spec*/)
{
    return 3;
}
