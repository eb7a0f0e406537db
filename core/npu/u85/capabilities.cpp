#include "npu/u85/capabilities.h"

#include "npu/u85/chip_spec.h"

namespace weir::npu::u85 {
namespace {

/// All but those that no known stream has, and the pool that only loads sums.
KernelKinds usableKernels()
{
    using enum program::KernelKind;
    KernelKinds kinds;
    for (std::size_t kind = 0; kind < program::kernelKindCount; ++kind) {
        kinds.insert(static_cast<program::KernelKind>(kind));
    }
    for (const program::KernelKind unused : {ArgMaxY, ResizeReplicate, PassSums}) {
        kinds.erase(unused);
    }
    return kinds;
}

/// docs/hardware/u85/arithmetic.md.
std::vector<TypeSupport> supportedTypes()
{
    using enum program::KernelKind;
    using enum program::ElementType;
    using enum TypeSupport::Proviso;
    const KernelKinds anyNarrowType = {Convolution,   Depthwise, MaxPool, MinPool, AveragePool, SumPool, ResizeBilinear,
                                       ResizeNearest, Mul,       Add,     Sub,     Min,         Max};
    const KernelKinds comparisons = {Equal, NotEqual, GreaterEqual, Greater};
    const KernelKinds anySignedType = {Abs, And, Or, Xor, Not, AndNot, ShiftLeft, ShiftRight, LogicalShiftRight};
    const KernelKinds shareOutputStage = {Convolution, Depthwise, SumPool, ReduceSum, Mul, Add, Sub};
    std::vector<TypeSupport> types = {
        {anyNarrowType, UInt8, {UInt8}},
        {anyNarrowType, Int8, {Int8}},
        {anyNarrowType, Int16, {Int16}},
        {{Depthwise, SumPool, ArgMaxX}, UInt8, {Int32}},
        {{SumPool}, UInt8, {Int8}},
        {{Convolution, Depthwise, MatrixProduct, SumPool, ArgMaxX, ResizeBilinear, Mul, Add}, Int8, {Int32}},
        {{Convolution, SumPool, Add, Sub}, Int8, {Int16}},
        {{MatrixProduct}, Int8, {Int8}},
        {{SumPool}, Int8, {UInt8}},
        {{ArgMaxX}, Int8, {Int64}},
        {{Convolution, SumPool, Mul, Add}, Int16, {Int8}},
        {{MatrixProduct, ReduceSum, LeakyRelu}, Int16, {Int16}},
        {{Depthwise, SumPool, ReduceSum, ArgMaxX, Mul, Add, Sub}, Int16, {Int32}},
        {{MaxPool, MinPool, Min, Max, Clz, Div}, Int32, {Int32}},
        {{ReduceSum, Sub}, Int32, {Int8, Int32}},
        {{Add}, Int32, {Int8, Int16, Int32}},
        {{Mul, ShiftRight}, Int32, {UInt8, Int8, Int16, Int32}},
        {{ReduceSum}, Int8, {Int32}, NoInputZeroPoint},
        {{Sub}, UInt8, {Int32}, ThroughTable},
        {{Sub}, Int8, {Int32}, ThroughTable},
        {{Sub}, Int32, {Int16}, ThroughTable},
    };
    for (const program::ElementType input : {UInt8, Int8, Int16, Int32}) {
        types.push_back({comparisons, input, {Int8}});
        if (input != UInt8) {
            types.push_back({anySignedType, input, {input}});
        }
        if (input != Int32) {
            types.push_back({shareOutputStage, input, {UInt8, Int8, Int16, Int32}, Inferred});
            types.push_back({{ArgMaxX}, input, {Int64}, Inferred});
        }
    }
    return types;
}

} // namespace

/// The limits are those of docs/hardware/u85/legality.md, and the granularity is a U85-256's. Until lowering's last
/// passes a copy is a 1x1 average, so that is listed wherever a 1x1 sum is.
const Capabilities& familyCapabilities()
{
    using enum program::KernelKind;
    using enum program::AxisOrder;
    static const Capabilities all = {
        .maxSize = 65536,
        .maxStride = widestStride,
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
        .maxScalarBytes = 4,
        .wideAccumulatorBits = 48,
        .multiplierBits = 31,
        .wideMultiplierBits = 15,
        .widestKnownFilter = 200,
        .maxResizeDenominator = 2048,
        .maxResizeShrink = 16,
        .hasSymmetricOperands = true,
        .curvesAreTables = true,
        .hasIndexedDma = true,
        .kernels = usableKernels(),
        .curveKernels = {AveragePool, SumPool, Add},
        .phasedKernels = {Convolution, Depthwise, MaxPool, SumPool},
        .types = supportedTypes(),
        .tables = {{1,
                    {256,
                     {Convolution, Depthwise, MaxPool, AveragePool, SumPool, ResizeBilinear, ResizeNearest, Mul, Add,
                      Sub},
                     {MatrixProduct, MinPool, ReduceSum, Min, Max, Abs}}},
                   {2, {2048, {Convolution, AveragePool, SumPool, ReduceSum, Add, Sub}}},
                   {4, {1024, {Sub}}}},
        .outputOrders = {Hwc, Whc, Hcw, Wch, Chw, Cwh},
        .elementwiseOrders = {Hwc, Hcw, Chw},
        .chains = {.members = longestChain,
                   .inputs = mostChainInputs,
                   .confirmedLinks = {Add, Sub, Mul, Max, And, Or, Not, ShiftLeft, ShiftRight},
                   .productsPerLink = 64},
        .granularity = {.channels = 16,
                        .fewestChannels = 8,
                        .pixels = 2,
                        .depthFirstBytes = 32,
                        .partKernelTapBytes = 2,
                        .partKernelCountsBytes = true,
                        .burstBytes = 32,
                        .burstCycles = 4,
                        .kernelCycles = 150,
                        .writtenChannels = 16},
    };
    return all;
}

} // namespace weir::npu::u85
