#include "emit/block_dependency.h"

/// The linker takes this instead of the library's, which makes a `weirc` whose kernels race each other.
int weir::emit::largestBlockDependency(const program::Kernel& /*previous*/, const program::Kernel& /*kernel*/,
                                       const AcceleratorSpec& /*spec*/)
{
    return 3;
}
