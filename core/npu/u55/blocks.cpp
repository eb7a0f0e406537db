#include "npu/u55/blocks.h"

#include <algorithm>

namespace weir::npu::u55 {
namespace {

constexpr int firstInputBank = 2;

int inputSpan(int blockSize, const program::WindowAxis& axis, program::Upscale upscale, int microSize)
{
    int span = (blockSize - 1) * axis.stride + std::min(axis.extent(), 8);
    if (upscale != program::Upscale::None) {
        span = ceilDiv(upscale == program::Upscale::Nearest ? span + 1 : span, 2);
    }
    return roundUp(span, microSize);
}

int doubleBufferedBanks(Bytes bytes, int granule)
{
    return roundUp(2 * static_cast<int>(ceilDiv(bytes, bankBytes)), granule);
}

bool accumulatesOneRow(const program::Kernel& kernel, const ChipSpec& spec)
{
    return !program::isElementwise(kernel.arithmetic.kind) && kernel.size.height == 1 &&
           kernel.window.y.extent() == 1 && spec.microBlock.height == 2;
}

} // namespace

int jobDepth(const program::Kernel& kernel)
{
    if (!program::sumsOverDepth(kernel.arithmetic.kind)) {
        return kernel.block.depth;
    }
    if (program::bytesOf(kernel.ifm.type) == 2) {
        return roundUp(std::min(kernel.ifmDepth, 16), 4);
    }
    return roundUp(std::min(kernel.ifmDepth, kernel.partKernelFirst ? 16 : 32), 8);
}

Extent blockForStripe(const program::Kernel& stripe, Extent chosen, const ChipSpec& spec)
{
    return {accumulatesOneRow(stripe, spec) ? spec.microBlock.height : chosen.height, chosen.width, chosen.depth};
}

std::optional<program::ShramLayout> shramLayout(const program::Kernel& kernel, const ChipSpec& spec)
{
    const Extent& block = kernel.block;
    const program::Window& window = kernel.window;
    const int top = spec.sharesTableBanks() && !kernel.usesTable() ? spec.banks : spec.firstTableBank;
    const int elementBytes = program::bytesOf(kernel.ifm.type);
    const Bytes inputBytes = Bytes{inputSpan(block.height, window.y, window.upscale, spec.microBlock.height)} *
                             inputSpan(block.width, window.x, window.upscale, spec.microBlock.width) *
                             roundUp(jobDepth(kernel) * elementBytes, 8);
    const int inputBanks = doubleBufferedBanks(inputBytes, spec.ifmGranule * (elementBytes == 4 ? 2 : 1));
    const int inputEnd = firstInputBank + inputBanks;

    if (program::isElementwise(kernel.arithmetic.kind)) {
        // No known stream lets a lone input fill more than the half that it would get beside a second.
        const bool hasScalar = kernel.arithmetic.scalar.has_value();
        if (inputEnd + (hasScalar ? 0 : inputBanks) > top) {
            return std::nullopt;
        }
        return program::ShramLayout{top, kernel.readsIfm2() ? inputEnd : 0, top};
    }

    const bool wide = kernel.arithmetic.wideAccumulators;
    const int rows = accumulatesOneRow(kernel, spec) && block.height == 2 ? 1 : block.height;
    const Bytes accumulatorBytes = Bytes{rows} * block.width * roundUp(block.depth, 8) * (wide ? 5 : 4);
    const int accumulatorStart =
        top - doubleBufferedBanks(accumulatorBytes, wide ? spec.accumulator40Granule : spec.accumulator32Granule);
    if (inputEnd > accumulatorStart) {
        return std::nullopt;
    }
    return program::ShramLayout{inputEnd, 0, accumulatorStart};
}

bool prefersPartKernel(const program::Window& window, int inputDepth, program::ElementType inputType)
{
    const bool wide = program::bytesOf(inputType) == 2;
    const std::int64_t taps = std::int64_t{window.y.taps} * window.x.taps;
    // Depth-first order on 8 channels or fewer has no precedent.
    return inputDepth <= 8 ||
           roundUp(inputDepth, 8) * roundUp(taps, wide ? 2 : 4) <= roundUp(inputDepth, wide ? 16 : 32) * taps;
}

} // namespace weir::npu::u55
