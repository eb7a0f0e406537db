#include "verify/u85/operands.h"

#include "npu/disassembly.h"
#include "verify/u85/chip.h"

namespace weir::verify::u85 {
namespace {

using program::Kernel;
using program::KernelKind;

/// Reports a rule if there is a clause that says how it is broken. Returns whether it holds.
bool holdsUnless(const char* broken, std::string_view rule, const Kernel& kernel, FindingsLog& log)
{
    if (broken != nullptr) {
        log.violation(rule, "{} {}.", npu::mnemonicOf(kernel.arithmetic.kind), broken);
    }
    return broken == nullptr;
}

const char* brokenWindowLimit(const Kernel& kernel)
{
    using enum KernelKind;
    const KernelKind kind = kernel.arithmetic.kind;
    const program::Window& window = kernel.window;
    const std::int64_t area = std::int64_t{window.y.extent()} * window.x.extent();
    const int stride = std::max(window.y.stride, window.x.stride);
    if (window.y.inputSize(kernel.size.height) < 1 || window.x.inputSize(kernel.size.width) < 1) {
        return "its padding leaves no input";
    }
    if (stride > 3) {
        return "strides go up to 3";
    }
    if (window.upscale != program::Upscale::None && (stride > 1 || !program::accumulates(kind))) {
        return "upscaling needs a window with stride 1";
    }
    if (kernel.partKernelFirst && kind != Convolution) {
        return "part-kernel order is only for a CONV with a weight stream";
    }
    if (!program::hasWeights(kind) && (window.y.dilation > 1 || window.x.dilation > 1)) {
        return "it can have no dilation";
    }
    switch (kind) {
    case AveragePool: return window.y.extent() > 8 || window.x.extent() > 8 ? "the limit is 8x8" : nullptr;
    case ArgMaxX:
    case ArgMaxY: return area > 32768 ? "the limit is 32,768 positions" : nullptr;
    case MatrixProduct: return area > 1 || kernel.size.height > 1 ? "it must be 1x1, on one row" : nullptr;
    case ReduceSum:
    case PassSums: return area > 1 ? "it must be 1x1" : nullptr;
    default: return area > 65536 ? "the limit is 65,536 positions" : nullptr;
    }
}

bool checkWindowLimits(const Kernel& kernel, FindingsLog& log)
{
    const char* broken = brokenWindowLimit(kernel);
    if (broken != nullptr) {
        const program::Window& window = kernel.window;
        log.violation("kernel-limits", "{} has a {}x{} window with stride {}x{}, but {}.",
                      npu::mnemonicOf(kernel.arithmetic.kind), window.y.extent(), window.x.extent(), window.y.stride,
                      window.x.stride, broken);
    }
    return broken == nullptr;
}

const char* brokenAccumulatorUse(const Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    if (!program::accumulates(arithmetic.kind) &&
        (arithmetic.keepsSums || arithmetic.sumsStart != program::SumsStart::Reset)) {
        return "can neither load nor keep accumulators";
    }
    if (arithmetic.kind == KernelKind::MatrixProduct && arithmetic.sumsStart == program::SumsStart::SecondInput) {
        return "has IFM2 as its weights, so its sums cannot start from it";
    }
    return arithmetic.keepsSums != (kernel.ofm.region == program::noRegion)
               ? "must have an OFM without storage just when the accumulators' output is off"
               : nullptr;
}

const char* brokenOperandType(const Kernel& kernel)
{
    using enum KernelKind;
    const KernelKind kind = kernel.arithmetic.kind;
    const int bytes = program::bytesOf(kernel.ifm.type);
    const bool takes32 = program::isElementwise(kind) || kind == ReduceSum || kind == MaxPool || kind == MinPool;
    if (kind != PassSums && bytes > (takes32 ? 4 : 2)) {
        return "cannot read elements so wide";
    }
    if ((program::isBinary(kind) || kind == MatrixProduct) && bytes != program::bytesOf(kernel.ifm2.type)) {
        return "has operands with different element sizes";
    }
    if ((kernel.hasIfm() && kernel.ifm.region == program::noRegion) ||
        (kernel.hasIfm2() && kernel.ifm2.region == program::noRegion)) {
        return "reads a feature map that has no storage";
    }
    if (kind == ReduceSum) {
        return kernel.size.depth != 1 ? "makes one channel, and OFM_DEPTH gives more" : nullptr;
    }
    return !program::sumsOverDepth(kind) && kernel.ifmDepth != kernel.size.depth
               ? "has an IFM_DEPTH other than its OFM_DEPTH"
               : nullptr;
}

const char* brokenResizeAxis(const program::ResizeAxis& axis, int outputs)
{
    if (axis.offset < -axis.denominator || axis.offset >= axis.denominator) {
        return "has an offset of a whole input or more";
    }
    return axis.inputAt(outputs - 1) >= axis.inputSize ? "steps past the end of its input" : nullptr;
}

bool checkStreamLengths(const Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    for (int decoder = 0; decoder < npu.decoders && program::hasWeights(kernel.arithmetic.kind); ++decoder) {
        const bool isNeeded = decoder == 0 || !kernel.weightCoding.isFast;
        if (kernel.weights.cores[decoder].empty() == isNeeded) {
            log.violation("stream-length", "Decoder {} has {} bytes of weights, and needs {}.", decoder,
                          kernel.weights.cores[decoder].size(), isNeeded ? "a stream" : "none with the fast format");
            return false;
        }
    }
    const Bytes needed = needsRecords(kernel) ? roundUp(kernel.size.depth, 16) * scaleRecordBytes : 0;
    if (kernel.scales.bytes() < needed) {
        log.violation("stream-length", "The {} channels need {} bytes of scale records, and have {}.",
                      kernel.size.depth, needed, kernel.scales.bytes());
    }
    return kernel.scales.bytes() >= needed;
}

const char* brokenOutputOrder(const Kernel& kernel)
{
    using enum program::AxisOrder;
    const KernelKind kind = kernel.arithmetic.kind;
    const program::AxisOrder order = kernel.outputOrder;
    const bool reverses = kernel.reversal != program::Reversal::None;
    if (order == Hwc) {
        return reverses && program::isElementwise(kind) ? "cannot reverse its output" : nullptr;
    }
    if (reverses) {
        return "cannot both transpose and reverse its output";
    }
    if (program::isResize(kind) || (program::isElementwise(kind) && order != Hcw && order != Chw)) {
        return "cannot store its output in that order";
    }
    return kernel.ofm.type == program::ElementType::Int64 ? "cannot transpose 64-bit elements" : nullptr;
}

const char* brokenZeroPoint(const Kernel& kernel)
{
    const auto isWrong = [](const program::FeatureMap& map) {
        return program::bytesOf(map.type) >= 4 && map.zeroPoint != 0;
    };
    if (isWrong(kernel.ifm) || isWrong(kernel.ifm2)) {
        return "has an input of 32 bits or more whose zero point is not 0";
    }
    return program::isResize(kernel.arithmetic.kind) && kernel.ifm2.zeroPoint != 0 ? "needs IFM2_ZERO_POINT to be 0"
                                                                                   : nullptr;
}

const char* brokenAccumulatorWidth(const Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    if (arithmetic.kind == KernelKind::ReduceSum && arithmetic.wideAccumulators) {
        return "has only 32-bit accumulators";
    }
    return arithmetic.sumsStart == program::SumsStart::SecondInput &&
                   program::bytesOf(kernel.ifm2.type) != (arithmetic.wideAccumulators ? 8 : 4)
               ? "must load 32-bit accumulators from int32, and 48-bit ones from int64"
               : nullptr;
}

} // namespace

bool checkExecutable(const KernelFootprints& footprints, FindingsLog& log)
{
    const Kernel& kernel = *footprints.kernel;
    const auto resizeFits = [&] {
        return holdsUnless(brokenResizeAxis(kernel.window.resizeY, kernel.size.height), "resize-step", kernel, log) &&
               holdsUnless(brokenResizeAxis(kernel.window.resizeX, kernel.size.width), "resize-step", kernel, log);
    };
    const bool tableFits = chip::tableBytesOf(kernel).end <= chip::tableMemoryBytes;
    return checkWindowLimits(kernel, log) && holdsUnless(brokenAccumulatorUse(kernel), "acc-format", kernel, log) &&
           holdsUnless(brokenOperandType(kernel), "operand-types", kernel, log) &&
           (!program::isResize(kernel.arithmetic.kind) || resizeFits()) &&
           holdsUnless(tableFits ? nullptr : "has a table beyond the table memory", "lut-load", kernel, log) &&
           checkStreamLengths(kernel, chipSpecOf(footprints.stream->accelerator), log) && checkBounds(footprints, log);
}

bool checkExecutable(const program::Dma& dma, const CommandStream& stream, FindingsLog& log)
{
    if (stream.spaceOf(dma.sourceRegion) == AddressSpace::Shram) {
        log.violation("lut-load", "A DMA cannot read the table memory.");
        return false;
    }
    if (stream.spaceOf(dma.destinationRegion) == AddressSpace::Shram &&
        (dma.destinationRegion != program::shramRegion || !dma.isLinear())) {
        log.violation("lut-load", "A DMA into the table memory must be linear, and have the region {:#x}.",
                      program::shramRegion);
        return false;
    }
    return checkBounds(dma, stream, log);
}

void checkSettings(const Kernel& kernel, FindingsLog& log)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    if (activation.clamps && activation.minimum > activation.maximum) {
        log.violation("field-range", "ACTIVATION_MIN, {}, is above ACTIVATION_MAX, {}.", activation.minimum,
                      activation.maximum);
    }
    const bool isCoded =
        kernel.weightCoding != program::WeightCoding() && kernel.arithmetic.kind != KernelKind::Convolution;
    holdsUnless(isCoded ? "must have WEIGHT_FORMAT 0" : nullptr, "weight-format", kernel, log);
    holdsUnless(brokenOutputOrder(kernel), "ofm-order", kernel, log);
    holdsUnless(brokenZeroPoint(kernel), "operand-types", kernel, log);
    holdsUnless(brokenAccumulatorWidth(kernel), "acc-format", kernel, log);
    checkAlignment(kernel, log);
}

void checkSettings(const program::Dma& dma, FindingsLog& log)
{
    if (dma.destinationRegion == program::shramRegion && (dma.destination | dma.length) % alignment != 0) {
        log.violation("alignment", "The DMA loads {} bytes at {} of the table memory; both must be multiples of 16.",
                      dma.length, dma.destination);
    }
    if ((dma.indices.address | dma.indices.planeStride) % 4 != 0) {
        log.violation("alignment", "The DMA's indices do not lie at multiples of 4.");
    }
}

} // namespace weir::verify::u85
