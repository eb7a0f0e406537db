#include "npu/u55/repeated_kernels.h"

namespace weir::npu::u55 {

program::Kernel RepeatedKernels::withoutAddresses(program::Kernel kernel)
{
    for (program::FeatureMap* map : {&kernel.ifm, &kernel.ifm2, &kernel.ofm}) {
        map->bases = {};
        map->placeAt(0, 1);
    }
    return kernel;
}

RepeatedKernels::Waits RepeatedKernels::waitsOf(const KernelStart& start)
{
    const auto& [fetchEnd, macEnd, inputFree, outputEnd, written] = start.stages;
    Waits waits = {macEnd,     inputFree[0], inputFree[1], outputEnd[0], outputEnd[1],
                   written[0], written[1],   written[2],   written[3],   start.weightsReady};
    for (Cycles& wait : waits) {
        wait = std::max(wait - fetchEnd, 0.0);
    }
    return waits;
}

bool RepeatedKernels::areAlike(const Waits& some, const Waits& others, Cycles now)
{
    return std::ranges::equal(some, others, [&](Cycles a, Cycles b) { return std::abs(a - b) <= roundingError * now; });
}

std::size_t RepeatedKernels::placeOf(const program::Kernel& kernel)
{
    auto hash = static_cast<std::size_t>(kernel.arithmetic.kind);
    for (const int part : {kernel.size.height, kernel.size.width, kernel.size.depth, kernel.ifmDepth,
                           static_cast<int>(kernel.ofm.type), kernel.blockDependency}) {
        hash = 31 * hash + static_cast<std::size_t>(part);
    }
    return hash % places;
}

} // namespace weir::npu::u55
