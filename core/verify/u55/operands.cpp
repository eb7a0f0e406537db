#include "verify/u55/operands.h"

#include "npu/disassembly.h"
#include "verify/u55/chip.h"

#include <algorithm>

namespace weir::verify::u55 {
namespace {

using program::ElementType;
using program::Kernel;
using program::KernelKind;

bool checkInputKinds(const Kernel& kernel, FindingsLog& log)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const bool needs32 = kind >= KernelKind::Clz;
    const bool takes32 = needs32 || (kind >= KernelKind::ReduceSum && kind <= KernelKind::Max);
    if (kernel.ifm.type == ElementType::Int32 ? !takes32 : needs32) {
        log.violation("operand-types", "{} cannot read {}.", npu::mnemonicOf(kind), npu::typeNameOf(kernel.ifm.type));
        return false;
    }
    if (program::isBinary(kind) && program::bytesOf(kernel.ifm.type) != program::bytesOf(kernel.ifm2.type)) {
        log.violation("operand-types", "The inputs are {} and {}, but must have one element size.",
                      npu::typeNameOf(kernel.ifm.type), npu::typeNameOf(kernel.ifm2.type));
        return false;
    }
    const int depth = kind == KernelKind::ReduceSum ? 1 : kernel.ifmDepth;
    if (kind != KernelKind::Convolution && kernel.size.depth != depth) {
        log.violation("operand-types", "{} makes {} channels of these {}, but OFM_DEPTH gives {}.",
                      npu::mnemonicOf(kind), depth, kernel.ifmDepth, kernel.size.depth);
        return false;
    }
    return true;
}

bool checkStreamLengths(const Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    for (int core = 0; core < npu.cores; ++core) {
        const int channels = channelsOfCore(kernel, core, npu);
        const Bytes weights = kernel.weights.cores[core].size();
        const Bytes scales = kernel.scales.cores[core].size();
        if (channels == 0 ? weights + scales != 0 : weights == 0 || scales < channels * scaleRecordBytes) {
            log.violation("stream-length", "Core {} has {} channels, {} bytes of weights and {} of scale records.",
                          core, channels, weights, scales);
            return false;
        }
    }
    return true;
}

bool checkWindowLimits(const Kernel& kernel, FindingsLog& log)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const program::Window& window = kernel.window;
    const std::int64_t height = window.y.extent();
    const std::int64_t width = window.x.extent();
    const int stride = std::max(window.y.stride, window.x.stride);
    const char* broken = nullptr;
    if (window.y.inputSize(kernel.size.height) < 1 || window.x.inputSize(kernel.size.width) < 1) {
        broken = "its padding leaves no input";
    } else if (stride > 3) {
        broken = "strides go up to 3";
    } else if (window.upscale != program::Upscale::None && (stride > 1 || program::isElementwise(kind))) {
        broken = "upscaling needs a window with stride 1";
    } else if (kernel.partKernelFirst && kind != KernelKind::Convolution) {
        broken = "part-kernel order is for CONV only";
    } else if (program::hasWeights(kind)) {
        broken = height > 64 || height * width > 4096 ? "the limit is 64 rows and 4,096 positions" : nullptr;
    } else if (window.y.dilation > 1 || window.x.dilation > 1) {
        broken = "pools have no dilation";
    } else if (kind == KernelKind::ReduceSum) {
        broken = height * width * stride > 1 ? "the window and stride must be 1" : nullptr;
    } else if (kind == KernelKind::AveragePool && window.isPadded()) {
        broken = height > 8 || width > 8 ? "the limit with padding is 8x8" : nullptr;
    } else if (height > 256 || height * width > 65536) {
        broken = "the limit is 256 rows and 65,536 positions";
    }
    if (broken != nullptr) {
        log.violation("kernel-limits", "{} has a {}x{} window with stride {}x{}, but {}.", npu::mnemonicOf(kind),
                      height, width, window.y.stride, window.x.stride, broken);
    }
    return broken == nullptr;
}

void checkValues(const Kernel& kernel, FindingsLog& log)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    if (activation.minimum > activation.maximum) {
        log.violation("field-range", "ACTIVATION_MIN, {}, is above ACTIVATION_MAX, {}.", activation.minimum,
                      activation.maximum);
    }
    if (kernel.ifm.type != ElementType::Int32) {
        return;
    }
    if (kernel.ifm.zeroPoint != 0 || kernel.ifm2.zeroPoint != 0) {
        log.violation("operand-types", "A 32-bit input has a zero point other than 0.");
    }
    if (kernel.arithmetic.kind == KernelKind::ReduceSum && kernel.ifm.layout != program::Layout::Nhwc) {
        log.violation("operand-types", "A 32-bit REDUCE_SUM must read NHWC.");
    }
}

} // namespace

ByteRange tableBytesOf(const program::Kernel& kernel, const ChipSpec& npu)
{
    if (!kernel.usesTable()) {
        return {};
    }
    const int element = program::bytesOf(kernel.ofm.type);
    const int slots = element == 1 ? 1 : element == 4 ? 4 : tableSlots;
    const Bytes begin = npu.firstTableBank * bankBytes + kernel.tableSlot * tableSlotBytes;
    return {begin, begin + slots * tableSlotBytes};
}

bool checkExecutable(const KernelFootprints& footprints, FindingsLog& log)
{
    const Kernel& kernel = *footprints.kernel;
    return checkWindowLimits(kernel, log) && checkInputKinds(kernel, log) &&
           (!program::hasWeights(kernel.arithmetic.kind) ||
            checkStreamLengths(kernel, chipSpecOf(footprints.stream->accelerator), log)) &&
           checkBounds(footprints, log);
}

void checkOperands(const KernelFootprints& footprints, OverlapBudget& budget, FindingsLog& log)
{
    checkValues(*footprints.kernel, log);
    checkAlignment(*footprints.kernel, log);
    checkOutputOverlap(footprints, footprints, budget, log);
}

void checkOperands(const program::Dma& dma, const CommandStream& stream, OverlapBudget& budget, FindingsLog& log)
{
    const AddressSpace destination = stream.spaceOf(dma.destinationRegion);
    Bytes aligned = dma.source | dma.destination | dma.length;
    if (chipSpecOf(stream.accelerator).allowsUnalignedDma) {
        aligned = destination == AddressSpace::Shram ? dma.destination | dma.length : 0;
    }
    if (aligned % alignment != 0) {
        log.violation("alignment", "The DMA moves {} bytes from {} to {}; these must be multiples of 16.", dma.length,
                      dma.source, dma.destination);
    }
    checkSelfOverlap(dma, stream, budget, log);
}

} // namespace weir::verify::u55
