#pragma once

#include "npu/register_table.h"
#include "npu/u55/fields.h"

/// The one table of command codes, which drives encoding, decoding and disassembly.
namespace weir::npu::u55 {

/// The operations, and then the registers. The three feature maps have theirs in the same order, and so do weights
/// and scales.
enum class Code : std::uint8_t {
    Stop,
    Irq,
    Conv,
    Depthwise,
    Pool,
    Elementwise,
    DmaStart,
    DmaWait,
    KernelWait,
    PmuMask,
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
    OpaScale,
    OpbScale,
    Ifm2Broadcast,
    Ifm2Scalar,
    WeightRegion,
    WeightBase,
    WeightLength,
    Weight1Base,
    Weight1Length,
    ScaleRegion,
    ScaleBase,
    ScaleLength,
    Scale1Base,
    Scale1Length,
    ParallelMode,
    BlockWidth,
    BlockHeight,
    BlockDepth,
    IfmBanksEnd,
    Ifm2BanksStart,
    AccumulatorStart,
    AccumulatorFormat,
    BlockDependency,
    DmaSourceRegion,
    DmaDestinationRegion,
    DmaSource,
    DmaDestination,
    DmaLength,
    DmaSize0,
    DmaSize1,
    DmaSkip0,
    DmaSkip1,
};

inline constexpr std::size_t codeCount = static_cast<std::size_t>(Code::DmaSkip1) + 1;

[[nodiscard]] constexpr bool isRegister(Code code)
{
    return code > Code::PmuMask;
}

[[nodiscard]] constexpr Code operator+(Code code, int steps)
{
    return static_cast<Code>(static_cast<int>(code) + steps);
}

/// A feature map, as the distance from the IFM's registers to its own: `Code::IfmBase0 + ofmRegisters`.
inline constexpr int ifmRegisters = 0;
inline constexpr int ifm2Registers = static_cast<int>(Code::Ifm2Region) - static_cast<int>(Code::IfmRegion);
inline constexpr int ofmRegisters = 2 * ifm2Registers;

/// Likewise from the weights' registers.
inline constexpr int weightRegisters = 0;
inline constexpr int scaleRegisters = static_cast<int>(Code::ScaleRegion) - static_cast<int>(Code::WeightRegion);

/// An extended one is only a U65's.
using CodeSpec = CodeRow<Code>;

inline constexpr std::array<CodeSpec, codeCount> codeTable = [] {
    using enum Code;
    return std::array<CodeSpec, codeCount>{{
        {Stop, 0x0000, "STOP", {&field::interruptMask}},
        {Irq, 0x0001, "IRQ", {&field::interruptMask}},
        {Conv, 0x0002, "CONV", {}},
        {Depthwise, 0x0003, "DEPTHWISE", {}},
        {Pool, 0x0005, "POOL", {&field::poolMode}},
        {Elementwise, 0x0006, "ELEMENTWISE", {&field::elementwiseMode}},
        {DmaStart, 0x0010, "DMA_START", {}},
        {DmaWait, 0x0011, "DMA_WAIT", {&field::unfinishedDmas}},
        {KernelWait, 0x0012, "KERNEL_WAIT", {&field::unfinishedKernels}},
        {PmuMask, 0x0013, "PMU_MASK", {&field::counters}},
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
        {IfmPrecision,
         0x0105,
         "IFM_PRECISION",
         {&field::isSigned, &field::inputBits, &field::layout, &field::operandScaling, &field::rounding}},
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
        {Ifm2Precision, 0x0185, "IFM2_PRECISION", {&field::isSigned, &field::inputBits, &field::layout}},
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
         {&field::isSigned, &field::outputBits, &field::layout, &field::globalScale, &field::rounding}},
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
        {Activation, 0x0125, "ACTIVATION", {&field::function, &field::clipType}},
        {ActivationMin, 0x0126, "ACTIVATION_MIN", {&field::storedValue}},
        {ActivationMax, 0x0127, "ACTIVATION_MAX", {&field::storedValue}},
        {OfmScale, 0x4024, "OFM_SCALE", {&field::multiplier, &field::scaleShift}},
        {OpaScale, 0x4025, "OPA_SCALE", {&field::multiplier, &field::scaleShift}},
        {OpbScale, 0x4026, "OPB_SCALE", {&field::factor}},
        {Ifm2Broadcast,
         0x0180,
         "IFM2_BROADCAST",
         {&field::broadcastRows, &field::broadcastColumns, &field::broadcastChannels, &field::reversed,
          &field::scalar}},
        {Ifm2Scalar, 0x0181, "IFM2_SCALAR", {&field::storedValue}},
        {WeightRegion, 0x0128, "WEIGHT_REGION", {&field::region}},
        {WeightBase, 0x4020, "WEIGHT_BASE", {&field::address}},
        {WeightLength, 0x4021, "WEIGHT_LENGTH", {&field::weightBytes}},
        {Weight1Base, 0x4090, "WEIGHT1_BASE", {&field::address}, true},
        {Weight1Length, 0x4091, "WEIGHT1_LENGTH", {&field::weightBytes}, true},
        {ScaleRegion, 0x0129, "SCALE_REGION", {&field::region}},
        {ScaleBase, 0x4022, "SCALE_BASE", {&field::address}},
        {ScaleLength, 0x4023, "SCALE_LENGTH", {&field::recordBytes}},
        {Scale1Base, 0x4092, "SCALE1_BASE", {&field::address}, true},
        {Scale1Length, 0x4093, "SCALE1_LENGTH", {&field::recordBytes}, true},
        {ParallelMode, 0x0123, "PARALLEL_MODE", {&field::cores}, true},
        {BlockWidth, 0x0115, "OFM_BLK_WIDTH_M1", {&field::blockColumns}},
        {BlockHeight, 0x0116, "OFM_BLK_HEIGHT_M1", {&field::blockRows}},
        {BlockDepth, 0x0117, "OFM_BLK_DEPTH_M1", {&field::blockChannels}},
        {IfmBanksEnd, 0x010D, "IFM_IB_END", {&field::bank}},
        {Ifm2BanksStart, 0x018D, "IFM2_IB_START", {&field::bank}},
        {AccumulatorStart, 0x012D, "AB_START", {&field::bank}},
        {AccumulatorFormat, 0x0124, "ACC_FORMAT", {&field::accumulators}},
        {BlockDependency, 0x012F, "BLOCKDEP", {&field::blockDependency}},
        {DmaSourceRegion, 0x0130, "DMA0_SRC_REGION", {&field::region, &field::internal, &field::dmaMode}},
        {DmaDestinationRegion, 0x0131, "DMA0_DST_REGION", {&field::region, &field::internal, &field::dmaMode}},
        {DmaSource, 0x4030, "DMA0_SRC", {&field::address}},
        {DmaDestination, 0x4031, "DMA0_DST", {&field::address}},
        {DmaLength, 0x4032, "DMA0_LEN", {&field::dmaBytes}},
        {DmaSize0, 0x0132, "DMA0_SIZE0", {&field::count}, true},
        {DmaSize1, 0x0133, "DMA0_SIZE1", {&field::count}, true},
        {DmaSkip0, 0x4033, "DMA0_SKIP0", {&field::dmaBytes}, true},
        {DmaSkip1, 0x4034, "DMA0_SKIP1", {&field::dmaBytes}, true},
    }};
}();

using Registers = RegisterTable<codeTable>;

[[nodiscard]] constexpr const CodeSpec& specOf(Code code)
{
    return Registers::rowOf(code);
}

} // namespace weir::npu::u55
