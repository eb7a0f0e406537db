#include "verify/u55/blocks.h"

#include "npu/disassembly.h"
#include "verify/u55/chip.h"

#include <algorithm>

// The banks that a block needs are worked out from its size, and compared with those that the kernel gives it.

namespace weir::verify::u55 {
namespace {

constexpr int outputBanks = 2;
constexpr int windowPiece = 8;
constexpr int largestBlockDependency = 3;

constexpr UnconfirmedBehaviour spareAccumulatorBanks{"spare-accumulator-banks",
                                                     "A kernel has more accumulator banks than its block needs."};
constexpr UnconfirmedBehaviour largeUnaryBlock{
    "large-unary-block", "An elementwise kernel with one input fills more than half of the input banks.", true};

int inputBlockSide(int side, const program::WindowAxis& axis, program::Upscale upscale, int microSide)
{
    int span = (side - 1) * axis.stride + std::min(axis.extent(), windowPiece);
    if (upscale != program::Upscale::None) {
        span = ceilDiv(upscale == program::Upscale::Nearest ? span + 1 : span, 2);
    }
    return roundUp(span, microSide);
}

int inputBlockDepth(const program::Kernel& kernel)
{
    if (!program::sumsOverDepth(kernel.arithmetic.kind)) {
        return kernel.block.depth;
    }
    if (program::bytesOf(kernel.ifm.type) == 2) {
        return roundUp(std::min(kernel.ifmDepth, 16), 4);
    }
    return roundUp(std::min(kernel.ifmDepth, kernel.partKernelFirst ? 16 : 32), 8);
}

/// For two copies of a block.
int banksFor(Bytes bytes, int granule)
{
    return roundUp(2 * static_cast<int>(ceilDiv(bytes, bankBytes)), granule);
}

int inputGranule(const program::Kernel& kernel, const ChipSpec& npu)
{
    return kernel.ifm.type == program::ElementType::Int32 ? 2 * npu.ifmGranule : npu.ifmGranule;
}

int inputBanks(const program::Kernel& kernel, const ChipSpec& npu)
{
    const program::Window& window = kernel.window;
    const Bytes rows = inputBlockSide(kernel.block.height, window.y, window.upscale, npu.microBlock.height);
    const Bytes columns = inputBlockSide(kernel.block.width, window.x, window.upscale, npu.microBlock.width);
    return banksFor(rows * columns * roundUp(inputBlockDepth(kernel) * program::bytesOf(kernel.ifm.type), 8),
                    inputGranule(kernel, npu));
}

void checkBlockShape(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    const Extent block = kernel.block;
    const Extent micro = npu.microBlock;
    if (block.height % micro.height != 0 || block.width % micro.width != 0 || block.depth % micro.depth != 0) {
        log.violation("block-shape", "The block, {}x{}x{}, is not made of whole {}x{}x{} micro-blocks.", block.height,
                      block.width, block.depth, micro.height, micro.width, micro.depth);
    } else if (block.depth % program::brickDepth != 0 && block.depth < kernel.size.depth) {
        log.violation("block-shape", "The block cuts the {} channels at {}, which is not a multiple of 16.",
                      kernel.size.depth, block.depth);
    }
}

void checkWindowedBanks(const program::Kernel& kernel, const ChipSpec& npu, int top, FindingsLog& log)
{
    const bool wide = kernel.arithmetic.wideAccumulators;
    const bool isOneRow = npu.microBlock.height == 2 && kernel.size.height == 1 && kernel.window.y.extent() == 1;
    const int granule = wide ? npu.accumulator40Granule : npu.accumulator32Granule;
    const Bytes values = (isOneRow ? 1 : kernel.block.height) * kernel.block.width * roundUp(kernel.block.depth, 8);
    const int accumulatorsNeed = banksFor(values * (wide ? 5 : 4), granule);
    const int accumulatorsHave = top - kernel.shram.accumulatorStart;
    const int inputNeeds = inputBanks(kernel, npu);
    const int inputHas = kernel.shram.inputEnd - outputBanks;
    if (inputHas < inputNeeds || inputHas % inputGranule(kernel, npu) != 0) {
        log.violation("shram-layout", "The input block has {} banks and needs {}, in steps of {}.", inputHas,
                      inputNeeds, inputGranule(kernel, npu));
    } else if (accumulatorsHave < accumulatorsNeed || accumulatorsHave % granule != 0) {
        log.violation("shram-layout", "The accumulators have {} banks and need {}, in steps of {}.", accumulatorsHave,
                      accumulatorsNeed, granule);
    } else if (accumulatorsHave > accumulatorsNeed) {
        log.use(spareAccumulatorBanks);
    }
}

void checkElementwiseBanks(const program::Kernel& kernel, const ChipSpec& npu, int top, FindingsLog& log)
{
    const program::ShramLayout& shram = kernel.shram;
    const int needs = inputBanks(kernel, npu);
    const int firstEnd = kernel.readsIfm2() ? shram.secondInputStart : shram.inputEnd;
    if (firstEnd - outputBanks < needs) {
        log.violation("shram-layout", "The input block has {} banks and needs {}.", firstEnd - outputBanks, needs);
    } else if (kernel.readsIfm2() && shram.inputEnd - firstEnd < needs) {
        log.violation("shram-layout", "The second input's block has {} banks and needs {}.", shram.inputEnd - firstEnd,
                      needs);
    } else if (!program::isBinary(kernel.arithmetic.kind) && outputBanks + 2 * needs > top) {
        log.use(largeUnaryBlock);
    }
}

} // namespace

void checkBlocks(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    checkBlockShape(kernel, npu, log);

    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool isPool = kind == program::KernelKind::MaxPool || kind == program::KernelKind::AveragePool;
    if (kernel.arithmetic.wideAccumulators && (isPool || program::bytesOf(kernel.ifm.type) != 2)) {
        log.violation("acc-format", "{} of {} must not have 40-bit accumulators.", npu::mnemonicOf(kind),
                      npu::typeNameOf(kernel.ifm.type));
    }

    const int top = npu.sharesTableBanks() && !kernel.usesTable() ? npu.banks : npu.firstTableBank;
    if (kernel.shram.inputEnd > kernel.shram.accumulatorStart || kernel.shram.accumulatorStart > top) {
        log.violation("shram-layout",
                      "The input banks end at {}, the accumulators start at {} and usable banks end at {}.",
                      kernel.shram.inputEnd, kernel.shram.accumulatorStart, top);
    } else if (program::isElementwise(kind)) {
        checkElementwiseBanks(kernel, npu, top, log);
    } else {
        checkWindowedBanks(kernel, npu, top, log);
    }
}

JobNumbering jobNumberingOf(const program::Kernel& kernel)
{
    return {largestBlockDependency, inputBlockDepth(kernel)};
}

} // namespace weir::verify::u55
