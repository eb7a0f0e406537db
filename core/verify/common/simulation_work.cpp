#include "verify/common/simulation_work.h"

namespace weir::verify {

SimulationWork simulationWorkOf(const program::Action& action)
{
    constexpr double workPerElement = 100;
    constexpr double workPerTap = 16;
    constexpr double workPerRun = 400;
    if (const auto* dma = std::get_if<program::Dma>(&action)) {
        const auto bytes = static_cast<double>(dma->bytes());
        return {4 * bytes + workPerRun * dma->runs.count * dma->planes.count, dma->isIndexed() ? bytes : 0};
    }
    const auto* kernel = std::get_if<program::Kernel>(&action);
    if (kernel == nullptr) {
        return {};
    }
    const double pixels = static_cast<double>(kernel->size.height) * kernel->size.width;
    const double taps = static_cast<double>(kernel->window.y.taps) * kernel->window.x.taps;
    const int growth = kernel->window.upscale == program::Upscale::None ? 1 : 4;
    const double elements = growth * static_cast<double>(kernel->ifmSize().elements()) + pixels * kernel->size.depth;
    const program::KernelKind kind = kernel->arithmetic.kind;
    const bool isDense = kind == program::KernelKind::Convolution || kind == program::KernelKind::MatrixProduct;
    const double weights = isDense                     ? taps * (kernel->size.depth + 8) * (kernel->ifmDepth + 32)
                           : program::hasWeights(kind) ? taps * (kernel->size.depth + 8) * 4
                                                       : 0;
    return {workPerElement * (elements + weights) + pixels * taps * workPerTap * (kernel->ifmDepth + 8) +
                (isDense ? pixels * taps * kernel->ifmDepth * kernel->size.depth : 0) +
                4 * static_cast<double>(kernel->weights.bytes()),
            elements, weights};
}

} // namespace weir::verify
