#include "lower/passes/passes.h"

#include <array>

namespace weir::lower {

std::span<const Pass> passes()
{
    static constexpr auto all = std::to_array<Pass>({
        // First: a PAD that was folded into its readers must be gone before readers are counted.
        {"drop dead operations", dropDeadOperations},
        // While moves are still whole: one that has become kernels can no longer be fused.
        {"remove moves", removeMoves},
        {"moves to kernels", movesToKernels},
        // Shuffles have only now become the convolutions that this removes.
        {"fold channel picks", foldChannelPicks},
        // After all that removes values, since it weighs the bytes that wait.
        {"order for few regions", orderForFewRegions},
        // After channel picks are folded, which needs both ends of a value to see the same height and width.
        {"choose pixel grids", choosePixelGrids},
        // Late: it changes the depth by which the pass before recognises the views of one tensor.
        {"deepen shallow kernels", deepenShallowKernels},
        // After all that know a copy as a 1x1 average, and a sum as a filter.
        {"fit arithmetic", fitArithmetic},
        // Last: all before it may give a view any strides.
        {"fit strides", fitStrides},
    });
    return all;
}

} // namespace weir::lower
