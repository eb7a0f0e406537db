#include "verify/u85/blocks.h"

#include "npu/disassembly.h"

namespace weir::verify::u85 {
namespace {

/// A clause that says what is wrong; empty if nothing is.
std::string faultOfBlock(const program::Kernel& kernel, Extent micro, const ChipSpec& npu)
{
    const Extent block = kernel.block;
    const program::KernelKind kind = kernel.arithmetic.kind;
    if (program::isResize(kind)) {
        const int widest = chip::widestResizeBlock(kernel, npu);
        if (block.height > 1 || block.width > widest || block.depth > program::brickDepth) {
            return fmt::format("exceeds the 1x{}x16 that this RESIZE may have", widest);
        }
    } else if (block.height % micro.height != 0 || block.width % micro.width != 0 ||
               (!program::isElementwise(kind) && block.depth % micro.depth != 0)) {
        return fmt::format("is not made of whole {}x{}x{} micro-blocks", micro.height, micro.width, micro.depth);
    }
    if (block.depth % program::brickDepth != 0 && block.depth < kernel.size.depth) {
        return fmt::format("cuts the {} channels at other than a multiple of 16", kernel.size.depth);
    }
    if (kernel.outputOrder != program::AxisOrder::Hwc) {
        const Extent stored = program::storedSize(block, kernel.outputOrder);
        if (stored.height > chip::largestBlock.height || stored.width > chip::largestBlock.width) {
            return "is over 128 high or wide once it is transposed";
        }
        if (kernel.ofm.layout == program::Layout::Bricks && stored.depth % program::brickDepth != 0) {
            return "cuts through a brick once it is transposed";
        }
    }
    return kernel.reversal == program::Reversal::Channels && block.depth > program::brickDepth
               ? "is over 16 deep, and its channels are reversed"
               : "";
}

} // namespace

void checkBlocks(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    const std::optional<Extent> micro = npu.microBlockOf(kernel.microBlock);
    if (!micro || !chip::suitsMicroBlock(kernel, *micro, npu)) {
        log.violation("micro-block", "The {} has no {}x{} micro-block for {} of {}.", npu.shortName,
                      kernel.microBlock.height, kernel.microBlock.width, npu::mnemonicOf(kernel.arithmetic.kind),
                      npu::typeNameOf(kernel.ifm.type));
        return;
    }
    if (const std::string fault = faultOfBlock(kernel, *micro, npu); !fault.empty()) {
        log.violation("block-shape", "The block, {}x{}x{}, {}.", kernel.block.height, kernel.block.width,
                      kernel.block.depth, fault);
    }
    if (!program::accumulates(kernel.arithmetic.kind)) {
        return;
    }
    if (!chip::fitsInputBuffer(kernel, npu)) {
        log.violation("input-buffer", "One job takes {} bytes, and the input buffer has {}.",
                      chip::jobBytes(kernel, npu), npu.inputBufferBytes);
    }
    if (chip::blockSumBytes(kernel) > npu.accumulatorBytes) {
        log.violation("acc-buffer", "One block takes {} bytes, and the accumulators have {}.",
                      chip::blockSumBytes(kernel), npu.accumulatorBytes);
    }
}

} // namespace weir::verify::u85
