#pragma once

#include "npu/register_table.h"
#include "npu/u85/fields.h"

/// The one table of command codes, for encoding, decoding and disassembly.
namespace weir::npu::u85 {

/// The operations, and then the registers. The three feature maps have theirs in the same order, and so do the two
/// axes of a resize. A length follows its base.
enum class Code : std::uint8_t {
    Stop,
    Irq,
    Conv,
    Depthwise,
    Pool,
    Elementwise,
    Resize,
    DmaStart,
    DmaWait,
    KernelWait,
    PmuMask,
    Branch,
    IfmRegion,
    IfmBase0,
    IfmBase1,
    IfmBase2,
    IfmBase3,
    IfmStrideX,
    IfmStrideY,
    IfmStrideC,
    IfmWidth0,
    IfmHeight0,
    IfmHeight1,
    IfmPrecision,
    IfmZeroPoint,
    Ifm2Region,
    Ifm2Base0,
    Ifm2Base1,
    Ifm2Base2,
    Ifm2Base3,
    Ifm2StrideX,
    Ifm2StrideY,
    Ifm2StrideC,
    Ifm2Width0,
    Ifm2Height0,
    Ifm2Height1,
    Ifm2Precision,
    Ifm2ZeroPoint,
    OfmRegion,
    OfmBase0,
    OfmBase1,
    OfmBase2,
    OfmBase3,
    OfmStrideX,
    OfmStrideY,
    OfmStrideC,
    OfmWidth0,
    OfmHeight0,
    OfmHeight1,
    OfmPrecision,
    OfmZeroPoint,
    IfmDepth,
    OfmWidth,
    OfmHeight,
    OfmDepth,
    PadTop,
    PadLeft,
    PadRight,
    PadBottom,
    IfmUpscale,
    KernelWidth,
    KernelHeight,
    KernelStride,
    Activation,
    ActivationMin,
    ActivationMax,
    OfmScale,
    IfmScale,
    Ifm2Scale,
    Scalar,
    IfmBroadcast,
    Ifm2Broadcast,
    WeightFormat,
    WeightRegion,
    WeightBase,
    WeightLength,
    Weight1Base,
    Weight1Length,
    Weight2Base,
    Weight2Length,
    Weight3Base,
    Weight3Length,
    ScaleRegion,
    ScaleBase,
    ScaleLength,
    BlockWidth,
    BlockHeight,
    BlockDepth,
    AccumulatorFormat,
    BlockDependency,
    ResizeX,
    ResizeXDenominator,
    ResizeXOffset,
    ResizeY,
    ResizeYDenominator,
    ResizeYOffset,
    DmaSourceRegion,
    DmaDestinationRegion,
    DmaSource,
    DmaDestination,
    DmaLength,
    DmaSize0,
    DmaSize1,
    DmaSourceStride0,
    DmaSourceStride1,
    DmaDestinationStride0,
    DmaDestinationStride1,
    DmaIndexRegion,
    DmaIndices,
    DmaLargestIndex,
    DmaIndexSkip,
};

inline constexpr std::size_t codeCount = static_cast<std::size_t>(Code::DmaIndexSkip) + 1;

[[nodiscard]] constexpr bool isRegister(Code code)
{
    return code > Code::Branch;
}

[[nodiscard]] constexpr Code operator+(Code code, int steps)
{
    return static_cast<Code>(static_cast<int>(code) + steps);
}

/// A feature map, as the distance from the IFM's registers to its own: `Code::IfmBase0 + ofmRegisters`.
inline constexpr int ifmRegisters = 0;
inline constexpr int ifm2Registers = static_cast<int>(Code::Ifm2Region) - static_cast<int>(Code::IfmRegion);
inline constexpr int ofmRegisters = 2 * ifm2Registers;

/// Those that count as never written before a chain, and after each of its members.
[[nodiscard]] constexpr bool isLostInChain(Code code)
{
    return (code >= Code::IfmRegion && code < Code::OfmRegion) || code == Code::OfmPrecision;
}

inline constexpr std::array<CodeRow<Code>, codeCount> codeTable = [] {
    using enum Code;
    return std::array<CodeRow<Code>, codeCount>{{
        {Stop, 0x0000, "STOP", {&field::interruptMask}},
        {Irq, 0x0001, "IRQ", {&field::interruptMask}},
        {Conv, 0x0002, "CONV", {&field::weightSource}},
        {Depthwise, 0x0003, "DEPTHWISE", {}},
        {Pool, 0x0005, "POOL", {&field::poolMode}},
        {Elementwise, 0x0006, "ELEMENTWISE", {&field::elementwiseMode}},
        {Resize, 0x0007, "RESIZE", {&field::resizeMode}},
        {DmaStart, 0x0010, "DMA_START", {}},
        {DmaWait, 0x0011, "DMA_WAIT", {&field::unfinishedDmas}},
        {KernelWait, 0x0012, "KERNEL_WAIT", {&field::unfinishedKernels}},
        {PmuMask, 0x0013, "PMU_MASK", {&field::counters}},
        {Branch, 0x4100, "BRANCH", {&field::condition, &field::branchTarget}},
        {IfmRegion, 0x010F, "IFM_REGION", {&field::region}},
        {IfmBase0, 0x4000, "IFM_BASE0", {&field::address}},
        {IfmBase1, 0x4001, "IFM_BASE1", {&field::address}},
        {IfmBase2, 0x4002, "IFM_BASE2", {&field::address}},
        {IfmBase3, 0x4003, "IFM_BASE3", {&field::address}},
        {IfmStrideX, 0x4004, "IFM_STRIDE_X", {&field::stride, &field::strideExtension}},
        {IfmStrideY, 0x4005, "IFM_STRIDE_Y", {&field::stride, &field::strideExtension}},
        {IfmStrideC, 0x4006, "IFM_STRIDE_C", {&field::stride, &field::strideExtension}},
        {IfmWidth0, 0x010A, "IFM_WIDTH0_M1", {&field::columns}},
        {IfmHeight0, 0x010B, "IFM_HEIGHT0_M1", {&field::rows}},
        {IfmHeight1, 0x010C, "IFM_HEIGHT1_M1", {&field::rows}},
        {IfmPrecision, 0x0105, "IFM_PRECISION", {&field::isSigned, &field::inputBits, &field::layout, &field::storage}},
        {IfmZeroPoint, 0x0109, "IFM_ZERO_POINT", {&field::storedValue}},
        {Ifm2Region, 0x018F, "IFM2_REGION", {&field::region}},
        {Ifm2Base0, 0x4080, "IFM2_BASE0", {&field::address}},
        {Ifm2Base1, 0x4081, "IFM2_BASE1", {&field::address}},
        {Ifm2Base2, 0x4082, "IFM2_BASE2", {&field::address}},
        {Ifm2Base3, 0x4083, "IFM2_BASE3", {&field::address}},
        {Ifm2StrideX, 0x4084, "IFM2_STRIDE_X", {&field::stride, &field::strideExtension}},
        {Ifm2StrideY, 0x4085, "IFM2_STRIDE_Y", {&field::stride, &field::strideExtension}},
        {Ifm2StrideC, 0x4086, "IFM2_STRIDE_C", {&field::stride, &field::strideExtension}},
        {Ifm2Width0, 0x018A, "IFM2_WIDTH0_M1", {&field::columns}},
        {Ifm2Height0, 0x018B, "IFM2_HEIGHT0_M1", {&field::rows}},
        {Ifm2Height1, 0x018C, "IFM2_HEIGHT1_M1", {&field::rows}},
        {Ifm2Precision,
         0x0185,
         "IFM2_PRECISION",
         {&field::isSigned, &field::inputBits, &field::layout, &field::storage}},
        {Ifm2ZeroPoint, 0x0189, "IFM2_ZERO_POINT", {&field::storedValue}},
        {OfmRegion, 0x011F, "OFM_REGION", {&field::region}},
        {OfmBase0, 0x4010, "OFM_BASE0", {&field::address}},
        {OfmBase1, 0x4011, "OFM_BASE1", {&field::address}},
        {OfmBase2, 0x4012, "OFM_BASE2", {&field::address}},
        {OfmBase3, 0x4013, "OFM_BASE3", {&field::address}},
        {OfmStrideX, 0x4014, "OFM_STRIDE_X", {&field::stride, &field::strideExtension}},
        {OfmStrideY, 0x4015, "OFM_STRIDE_Y", {&field::stride, &field::strideExtension}},
        {OfmStrideC, 0x4016, "OFM_STRIDE_C", {&field::stride, &field::strideExtension}},
        {OfmWidth0, 0x011A, "OFM_WIDTH0_M1", {&field::columns}},
        {OfmHeight0, 0x011B, "OFM_HEIGHT0_M1", {&field::rows}},
        {OfmHeight1, 0x011C, "OFM_HEIGHT1_M1", {&field::rows}},
        {OfmPrecision,
         0x0114,
         "OFM_PRECISION",
         {&field::isSigned, &field::outputBits, &field::layout, &field::globalScale, &field::reversal,
          &field::transposition, &field::storage}},
        {OfmZeroPoint, 0x0118, "OFM_ZERO_POINT", {&field::storedValue}},
        {IfmDepth, 0x0104, "IFM_DEPTH_M1", {&field::channels}},
        {OfmWidth, 0x0111, "OFM_WIDTH_M1", {&field::columns}},
        {OfmHeight, 0x0112, "OFM_HEIGHT_M1", {&field::rows}},
        {OfmDepth, 0x0113, "OFM_DEPTH_M1", {&field::channels}},
        {PadTop, 0x0100, "IFM_PAD_TOP", {&field::padBefore}},
        {PadLeft, 0x0101, "IFM_PAD_LEFT", {&field::padBefore}},
        {PadRight, 0x0102, "IFM_PAD_RIGHT", {&field::padAfter}},
        {PadBottom, 0x0103, "IFM_PAD_BOTTOM", {&field::padAfter}},
        {IfmUpscale, 0x0107, "IFM_UPSCALE", {&field::upscale}},
        {KernelWidth, 0x0120, "KERNEL_WIDTH_M1", {&field::columns}},
        {KernelHeight, 0x0121, "KERNEL_HEIGHT_M1", {&field::rows}},
        {KernelStride,
         0x0122,
         "KERNEL_STRIDE",
         {&field::strideX, &field::strideY, &field::dilationX, &field::dilationY, &field::weightOrder,
          &field::windowPieces}},
        {Activation, 0x0125, "ACTIVATION", {&field::function, &field::tableNumber, &field::noClamp}},
        {ActivationMin, 0x0126, "ACTIVATION_MIN", {&field::storedValue}},
        {ActivationMax, 0x0127, "ACTIVATION_MAX", {&field::storedValue}},
        {OfmScale,
         0x4024,
         "OFM_SCALE",
         {&field::multiplier, &field::scaleShift, &field::roundingOffset, &field::rounding}},
        {IfmScale,
         0x4025,
         "IFM_SCALE",
         {&field::multiplier, &field::scaleShift, &field::roundingOffset, &field::operandRounding}},
        {Ifm2Scale,
         0x4026,
         "IFM2_SCALE",
         {&field::multiplier, &field::scaleShift, &field::roundingOffset, &field::operandRounding}},
        {Scalar, 0x4027, "OP_SCALAR", {&field::scalarValue}},
        {IfmBroadcast,
         0x0108,
         "IFM_BROADCAST",
         {&field::broadcastRows, &field::broadcastColumns, &field::broadcastChannels, &field::scalar}},
        {Ifm2Broadcast,
         0x0180,
         "IFM2_BROADCAST",
         {&field::broadcastRows, &field::broadcastColumns, &field::broadcastChannels, &field::scalar}},
        {WeightFormat, 0x012E, "WEIGHT_FORMAT", {&field::fastWeights, &field::sparseWeights}},
        {WeightRegion, 0x0128, "WEIGHT_REGION", {&field::region}},
        {WeightBase, 0x4020, "WEIGHT_BASE", {&field::address}},
        {WeightLength, 0x4021, "WEIGHT_LENGTH", {&field::weightBytes}},
        {Weight1Base, 0x4090, "WEIGHT1_BASE", {&field::address}},
        {Weight1Length, 0x4091, "WEIGHT1_LENGTH", {&field::weightBytes}},
        {Weight2Base, 0x4092, "WEIGHT2_BASE", {&field::address}},
        {Weight2Length, 0x4093, "WEIGHT2_LENGTH", {&field::weightBytes}},
        {Weight3Base, 0x4094, "WEIGHT3_BASE", {&field::address}},
        {Weight3Length, 0x4095, "WEIGHT3_LENGTH", {&field::weightBytes}},
        {ScaleRegion, 0x0129, "SCALE_REGION", {&field::region}},
        {ScaleBase, 0x4022, "SCALE_BASE", {&field::address}},
        {ScaleLength, 0x4023, "SCALE_LENGTH", {&field::recordBytes}},
        {BlockWidth, 0x0115, "OFM_BLK_WIDTH_M1", {&field::blockColumns}},
        {BlockHeight, 0x0116, "OFM_BLK_HEIGHT_M1", {&field::blockRows}},
        {BlockDepth, 0x0117, "OFM_BLK_DEPTH_M1", {&field::blockChannels}},
        {AccumulatorFormat,
         0x0124,
         "ACC_FORMAT",
         {&field::accumulators, &field::sumsStart, &field::keepsSums, &field::microBlock}},
        {BlockDependency, 0x012F, "BLOCKDEP", {&field::blockDependency}},
        {ResizeX,
         0x4096,
         "RESIZE_X",
         {&field::stepWhole, &field::stepRemainder, &field::blockStepWhole, &field::blockStepRemainder}},
        {ResizeXDenominator, 0x012A, "RESIZE_X_SCALE_N_M1", {&field::resizeDenominator}},
        {ResizeXOffset, 0x012C, "RESIZE_X_OFFSET", {&field::resizeOffset}},
        {ResizeY,
         0x4097,
         "RESIZE_Y",
         {&field::stepWhole, &field::stepRemainder, &field::blockStepWhole, &field::blockStepRemainder}},
        {ResizeYDenominator, 0x012B, "RESIZE_Y_SCALE_N_M1", {&field::resizeDenominator}},
        {ResizeYOffset, 0x012D, "RESIZE_Y_OFFSET", {&field::resizeOffset}},
        {DmaSourceRegion,
         0x0130,
         "DMA0_SRC_REGION",
         {&field::region, &field::internal, &field::dmaMode, &field::indexed}},
        {DmaDestinationRegion,
         0x0131,
         "DMA0_DST_REGION",
         {&field::region, &field::internal, &field::dmaMode, &field::indexed}},
        {DmaSource, 0x4030, "DMA0_SRC", {&field::address}},
        {DmaDestination, 0x4031, "DMA0_DST", {&field::address}},
        {DmaLength, 0x4032, "DMA0_LEN", {&field::dmaBytes}},
        {DmaSize0, 0x0132, "DMA0_SIZE0", {&field::count}},
        {DmaSize1, 0x0133, "DMA0_SIZE1", {&field::count}},
        {DmaSourceStride0, 0x4033, "DMA0_SRC_STRIDE0", {&field::stride, &field::strideExtension}},
        {DmaSourceStride1, 0x4034, "DMA0_SRC_STRIDE1", {&field::stride, &field::strideExtension}},
        {DmaDestinationStride0, 0x4035, "DMA0_DST_STRIDE0", {&field::stride, &field::strideExtension}},
        {DmaDestinationStride1, 0x4036, "DMA0_DST_STRIDE1", {&field::stride, &field::strideExtension}},
        {DmaIndexRegion, 0x0134, "DMA0_IDX_REGION", {&field::region}},
        {DmaIndices, 0x4037, "DMA0_IDX", {&field::address}},
        {DmaLargestIndex, 0x4038, "DMA0_IDX_MAX", {&field::largestIndex}},
        {DmaIndexSkip, 0x4039, "DMA0_IDX_SKIP1", {&field::stride, &field::strideExtension}},
    }};
}();

using Registers = RegisterTable<codeTable>;

/// The command that starts a kind of kernel.
struct KernelCommand {
    Code code;
    RegisterValue parameter;

    friend constexpr bool operator==(const KernelCommand&, const KernelCommand&) = default;
};

[[nodiscard]] constexpr KernelCommand commandOf(program::KernelKind kind)
{
    using enum program::KernelKind;
    const auto from = [kind](program::KernelKind first, RegisterValue parameter = 0) {
        return parameter + static_cast<RegisterValue>(kind) - static_cast<RegisterValue>(first);
    };
    if (program::isElementwise(kind)) {
        return {Code::Elementwise, kind == AndNot  ? 42
                                   : kind >= And   ? from(And, 33)
                                   : kind >= Equal ? from(Equal, 16)
                                                   : from(Mul)};
    }
    if (program::isResize(kind)) {
        return {Code::Resize, from(ResizeBilinear)};
    }
    if (program::isPool(kind)) {
        return {Code::Pool, from(MaxPool)};
    }
    return {kind == Depthwise ? Code::Depthwise : Code::Conv, kind == MatrixProduct ? 1U : 0U};
}

} // namespace weir::npu::u85
