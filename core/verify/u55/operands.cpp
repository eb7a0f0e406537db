#include "verify/u55/operands.h"

#include "npu/disassembly.h"
#include "verify/u55/chip.h"

#include <algorithm>
#include <tuple>

namespace weir::verify::u55 {
namespace {

using program::ElementType;
using program::Kernel;
using program::KernelKind;

bool checkBounds(std::string_view operand, const Footprint& footprint, const CommandStream& stream, FindingsLog& log)
{
    const ByteRange bytes = footprint.hull();
    const Bytes size = stream.sizeOf(footprint.space());
    if (bytes.empty() || (bytes.begin >= 0 && bytes.end <= size)) {
        return true;
    }
    log.violation("bounds", "The {} takes bytes {} to {} of {}, whose size is {}.", operand, bytes.begin, bytes.end - 1,
                  spaceName(footprint.space()), size);
    return false;
}

bool checkWritable(std::string_view operand, const Footprint& footprint, const CommandStream& stream, FindingsLog& log)
{
    if (footprint.space() == AddressSpace::Constants) {
        log.violation("bounds", "The {} is in the constants, which cannot be written.", operand);
        return false;
    }
    return checkBounds(operand, footprint, stream, log);
}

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

void checkAlignment(std::string_view operand, const program::FeatureMap& map, FindingsLog& log)
{
    const bool bricks = map.layout == program::Layout::Bricks;
    const Bytes multiple = bricks ? alignment : program::bytesOf(map.type);
    const Bytes bases = map.bases[0] | map.bases[1] | map.bases[2] | map.bases[3];
    const Bytes strides = map.strideY | (bricks ? map.strideC : map.strideX);
    if (((bases | strides) & (multiple - 1)) != 0) {
        log.violation("alignment", "A {} of the {} is not a multiple of {}.", bases % multiple != 0 ? "base" : "stride",
                      operand, multiple);
    }
}

void checkAlignment(std::string_view operand, const program::CoreRanges& ranges, FindingsLog& log)
{
    for (const ByteRange range : ranges.cores) {
        if ((range.begin | range.end) % alignment != 0) {
            log.violation("alignment", "The {} take {} bytes at {}; both must be multiples of 16.", operand,
                          range.size(), range.begin);
        }
    }
}

void checkSelfOverlap(const Kernel& kernel, const KernelFootprints& footprints, OverlapBudget& budget, FindingsLog& log)
{
    const auto overlaps = [&](const Footprint& other) { return footprints.ofm.overlaps(other, budget); };
    if (overlaps(footprints.ifm) && !isInPlace(kernel, kernel.ifm, kernel.ifmSize())) {
        log.violation("self-overlap", "The output overlaps the kernel's own input, and is not exactly in place.");
    } else if (overlaps(footprints.ifm2) && !isInPlace(kernel, kernel.ifm2, kernel.ifm2Size())) {
        log.violation("self-overlap", "The output overlaps the kernel's second input, and is not exactly in place.");
    } else if (std::any_of(footprints.constants.begin(), footprints.constants.end(), overlaps)) {
        log.violation("self-overlap", "The output overlaps the kernel's own weights or scale records.");
    } else if (footprints.ofm.overlapsItself(budget)) {
        log.violation("self-overlap", "Two elements of the output share an address.");
    }
}

/// The indices of an axis that settle whether two maps agree along it: addresses are linear between them.
std::array<int, 8> cornersOf(int size, int splitA, int splitB)
{
    std::array corners = {0, 1, splitA - 1, splitA, splitB - 1, splitB, size - 2, size - 1};
    for (int& corner : corners) {
        corner = std::clamp(corner, 0, size - 1);
    }
    return corners;
}

} // namespace

KernelFootprints::KernelFootprints(const program::Kernel& kernel, const CommandStream& stream)
    : ifm(stream.spaceOf(kernel.ifm.region), kernel.ifm, OperandBox::whole(kernel.ifmSize())),
      ofm(stream.spaceOf(kernel.ofm.region), kernel.ofm, OperandBox::whole(kernel.size))
{
    if (kernel.readsIfm2()) {
        ifm2 = Footprint(stream.spaceOf(kernel.ifm2.region), kernel.ifm2, OperandBox::whole(kernel.ifm2Size()));
    }
    if (program::hasWeights(kernel.arithmetic.kind)) {
        for (int core = 0; core < 2; ++core) {
            constants[core] = Footprint(stream.spaceOf(kernel.weights.region), kernel.weights.cores[core]);
            constants[2 + core] = Footprint(stream.spaceOf(kernel.scales.region), kernel.scales.cores[core]);
        }
    }
}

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

bool isInPlace(const Kernel& kernel, const program::FeatureMap& input, Extent inputSize)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const program::FeatureMap& output = kernel.ofm;
    if (program::hasWeights(kind) || kernel.window != program::Window{} || inputSize != kernel.size ||
        program::bytesOf(input.type) != program::bytesOf(output.type)) {
        return false;
    }
    const auto placeOf = [](const program::FeatureMap& map) {
        return std::tie(map.bases, map.width0, map.height0, map.height1, map.strideY, map.strideX, map.strideC,
                        map.layout);
    };
    if (placeOf(input) == placeOf(output)) {
        return true;
    }
    const Extent size = kernel.size;
    for (const int x : cornersOf(size.width, input.width0, output.width0)) {
        for (const int y : cornersOf(size.height, x < input.width0 ? input.height0 : input.height1,
                                     x < output.width0 ? output.height0 : output.height1)) {
            for (const int c : {0, std::min(program::brickDepth, size.depth - 1)}) {
                if (input.addressOf(y, x, c) != output.addressOf(y, x, c)) {
                    return false;
                }
            }
        }
    }
    return true;
}

bool checkExecutable(const Kernel& kernel, const KernelFootprints& footprints, const CommandStream& stream,
                     FindingsLog& log)
{
    bool holds = checkWindowLimits(kernel, log) && checkInputKinds(kernel, log) &&
                 checkBounds("input", footprints.ifm, stream, log) &&
                 checkBounds("second input", footprints.ifm2, stream, log) &&
                 checkWritable("output", footprints.ofm, stream, log);
    if (holds && program::hasWeights(kernel.arithmetic.kind)) {
        holds = checkStreamLengths(kernel, chipSpecOf(stream.accelerator), log);
        for (std::size_t i = 0; holds && i < footprints.constants.size(); ++i) {
            holds = checkBounds(i < 2 ? "weight stream" : "list of scales", footprints.constants[i], stream, log);
        }
    }
    return holds;
}

bool checkExecutable(const program::Dma& dma, const CommandStream& stream, FindingsLog& log)
{
    const Footprint source(stream.spaceOf(dma.sourceRegion), {dma.source, dma.source + dma.length});
    const Footprint target(stream.spaceOf(dma.destinationRegion), {dma.destination, dma.destination + dma.length});
    return checkBounds("DMA's source", source, stream, log) && checkWritable("DMA's destination", target, stream, log);
}

void checkOperands(const Kernel& kernel, const KernelFootprints& footprints, OverlapBudget& budget, FindingsLog& log)
{
    checkValues(kernel, log);
    checkAlignment("input", kernel.ifm, log);
    checkAlignment("second input", kernel.ifm2, log);
    checkAlignment("output", kernel.ofm, log);
    checkAlignment("weights", kernel.weights, log);
    checkAlignment("scale records", kernel.scales, log);
    checkSelfOverlap(kernel, footprints, budget, log);
}

void checkOperands(const program::Dma& dma, const CommandStream& stream, FindingsLog& log)
{
    const AddressSpace source = stream.spaceOf(dma.sourceRegion);
    const AddressSpace destination = stream.spaceOf(dma.destinationRegion);
    Bytes aligned = dma.source | dma.destination | dma.length;
    if (chipSpecOf(stream.accelerator).allowsUnalignedDma) {
        aligned = destination == AddressSpace::Shram ? dma.destination | dma.length : 0;
    }
    if (aligned % alignment != 0) {
        log.violation("alignment", "The DMA moves {} bytes from {} to {}; these must be multiples of 16.", dma.length,
                      dma.source, dma.destination);
    }
    if (source == destination && dma.source != dma.destination && std::abs(dma.source - dma.destination) < dma.length) {
        log.violation("self-overlap", "The DMA moves {} bytes from {} to {}, over its own source.", dma.length,
                      dma.source, dma.destination);
    }
}

} // namespace weir::verify::u55
