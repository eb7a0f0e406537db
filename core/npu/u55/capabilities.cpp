#include "npu/u55/capabilities.h"

namespace weir::npu::u55 {
namespace {

/// docs/hardware/arithmetic.md, sections 7 and 9.
std::vector<TypeSupport> supportedTypes()
{
    using enum program::KernelKind;
    using enum program::ElementType;
    using enum TypeSupport::Proviso;
    const KernelKinds anyNarrowType = {Convolution, Depthwise, MaxPool, AveragePool, Mul, Add, Sub, Min, Max};
    return {
        {anyNarrowType, UInt8, {UInt8}},
        {anyNarrowType, Int8, {Int8}},
        {anyNarrowType, Int16, {Int16}},
        {{Abs}, Int8, {Int8}},
        {{Abs, LeakyRelu, ReduceSum}, Int16, {Int16}},
        {{Add, Sub, Min, Max, Clz, ShiftLeft}, Int32, {Int32}},
        {{Mul, ShiftRight}, Int32, {UInt8, Int8, Int16, Int32}},
        {{ReduceSum}, Int32, {Int8, Int32}},
        {{Depthwise}, UInt8, {Int16, Int32}},
        {{Convolution, Depthwise}, Int8, {Int16, Int32}},
        {{Mul}, Int8, {Int32}},
        {{Convolution, Mul}, Int16, {Int8}},
        {{Depthwise, ReduceSum, Mul, Add, Sub}, Int16, {Int32}},
        {{AveragePool}, UInt8, {Int8}, SingleTap},
        {{AveragePool}, Int8, {UInt8, Int16, Int32}, SingleTap},
        {{AveragePool}, Int16, {Int8}, SingleTap},
        {{ReduceSum}, Int8, {Int32}, NoInputZeroPoint},
        {{Sub}, UInt8, {Int32}, ThroughTable},
        {{Sub}, Int8, {Int32}, ThroughTable},
        {{Add, Sub}, Int32, {Int16}, ThroughTable},
        {{Convolution}, UInt8, {Int8, Int32}, Inferred},
        {{Convolution}, Int8, {UInt8}, Inferred},
        {{Convolution}, Int16, {Int32}, Inferred},
    };
}

} // namespace

/// The limits are those of docs/hardware/legality.md, section 2, and the granularity is a U55-128's (timing.md).
const Capabilities& familyCapabilities()
{
    using enum program::KernelKind;
    static const Capabilities all = {
        .maxSize = 65536,
        .maxStride = 3,
        .maxDilation = 2,
        .maxPadBefore = 127,
        .maxPadAfter = 255,
        .maxFilterHeight = 64,
        .maxFilterArea = 4096,
        .maxPoolHeight = 256,
        .maxPoolArea = 65536,
        .maxPaddedAverage = 8,
        .maxWeight = 255,
        .maxWeightSum = 127 * 65536,
        .maxShift = 63,
        .maxInputs = 2,
        .maxCopiedBytes = 2,
        .maxScalarBytes = 2,
        .wideAccumulatorBits = 40,
        .multiplierBits = 32,
        .wideMultiplierBits = 32,
        .saturates = true,
        .insertsZeros = true,
        .kernels = {Convolution, Depthwise, MaxPool, AveragePool, ReduceSum, Mul, Add, Sub, Min, Max, LeakyRelu, Abs,
                    Clz, ShiftRight, ShiftLeft},
        .upscalingKernels = {Depthwise, AveragePool},
        .curveKernels = {AveragePool, Add},
        .types = supportedTypes(),
        .tables = {{1, {256, {Convolution, Depthwise, MaxPool, AveragePool, Mul, Add}}},
                   {2, {2048, {Convolution, Depthwise, MaxPool, AveragePool, ReduceSum, Mul, Add, Sub}}},
                   {4, {1024, {Convolution, Depthwise, MaxPool, AveragePool, Mul, Add, Sub}}}},
        .outputOrders = {program::AxisOrder::Hwc},
        .elementwiseOrders = {program::AxisOrder::Hwc},
        .granularity = {.channels = 8,
                        .fewestChannels = 8,
                        .pixels = 2,
                        .depthFirstBytes = 32,
                        .partKernelTapBytes = 4,
                        .burstBytes = 32,
                        .burstCycles = 8,
                        .kernelCycles = 100},
    };
    return all;
}

} // namespace weir::npu::u55
