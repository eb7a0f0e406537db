#include "verify/u55/probes.h"

#include "verify/probes/shared_probes.h"
#include "verify/u55/chip.h"

namespace weir::verify::u55 {
namespace {
namespace own_probe {

using enum program::KernelKind;
using enum program::ElementType;

constexpr Extent small = {4, 4, 16};

void convolveTypes(ProbeBuilder& probe, program::ElementType from, program::ElementType to, program::Scale scale)
{
    const ProbeOperand input = probe.memory({4, 4, 8}, from).withZeroPoint(from == UInt8 ? 120 : 0);
    const ProbeOperand output = probe.memory({4, 4, 8}, to).withZeroPoint(to == UInt8 ? 130 : 0);
    probe.add(probe.filtered(Convolution, input, output, scale));
}

void int32Output(ProbeBuilder& probe)
{
    convolveTypes(probe, UInt8, Int32, {});
    convolveTypes(probe, Int16, Int32, {});
}

void changeOfSign(ProbeBuilder& probe)
{
    convolveTypes(probe, Int8, UInt8, {0x5A5B5C5D, 39});
    convolveTypes(probe, UInt8, Int8, {0x5A5B5C5D, 39});
}

/// SHRAM gives a pixel 8 bytes, so two blocks of one channel fill both copies with little memory.
void largeUnaryBlock(ProbeBuilder& probe)
{
    const ChipSpec& npu = chipSpecOf(probe.accelerator());
    const int inputBanks = (npu.sharesTableBanks() ? npu.banks : npu.firstTableBank) - 2;
    const int banksOfCopy = inputBanks / 4 + 1;
    const ProbeOperand input = probe.memory({64, 4 * banksOfCopy, 1});
    program::Kernel kernel = probe.prepared(probe.kernel(Abs, input, probe.memory(input.size)));
    kernel.block = {32, input.size.width, npu.microBlock.depth};
    probe.append(kernel);
}

KernelDraft smallPool(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({4, 4, 32});
    return probe.kernel(MaxPool, input, probe.memory(input.size)).withWindow(3);
}

void spareBanks(ProbeBuilder& probe)
{
    KernelDraft draft = smallPool(probe);
    draft.changeSetup = [](npu::KernelSetup& setup) { setup.block = {2, 2, 16}; };
    program::Kernel kernel = probe.prepared(draft);
    kernel.shram.accumulatorStart -= chipSpecOf(probe.accelerator()).accumulator32Granule;
    probe.append(kernel);
}

void largeTile(ProbeBuilder& probe)
{
    probe.add(smallPool(probe));
    // OFM_WIDTH0_M1, OFM_HEIGHT0_M1 and OFM_HEIGHT1_M1, each for 100.
    probe.insertBeforeLast({0x0063011A, 0x0063011B, 0x0063011C});
}

void staleBrickStride(ProbeBuilder& probe)
{
    constexpr std::uint32_t setInputStrideC = 0x00004006;
    probe.add(smallPool(probe));
    probe.insertBeforeLast({setInputStrideC, 64});
}

KernelDraft ofTwoMaps(ProbeBuilder& probe, program::KernelKind kind, program::ElementType type = Int8)
{
    const ProbeOperand first = probe.memory(small, type);
    const ProbeOperand second = probe.memory(small, type);
    return probe.binary(kind, first, second, probe.memory(small, type));
}

void unequalFactors(ProbeBuilder& probe)
{
    KernelDraft draft = ofTwoMaps(probe, Add).scaledBy({1, 3});
    draft.kernel.arithmetic.scaleA = {3, 0};
    draft.kernel.arithmetic.scaleB = {5, 0};
    probe.add(draft);
}

void maximumWithZeroPoints(ProbeBuilder& probe)
{
    KernelDraft draft = ofTwoMaps(probe, Max);
    draft.kernel.ifm.zeroPoint = draft.kernel.ifm2.zeroPoint = 5;
    probe.add(draft);
}

void scalarOf32Bits(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.constants({1, 1, 16}, Int32, {100'000, -7, 3000});
    probe.add(probe.binary(Add, input, input, probe.memory(input.size, Int32)).withScalar(-5));
}

void curveAfterProduct(ProbeBuilder& probe)
{
    KernelDraft draft = ofTwoMaps(probe, Mul, Int16).scaledBy({1, 14});
    draft.kernel.arithmetic.activation.function = program::ActivationFunction::Tanh;
    probe.alsoUse(Behaviour::TanhLastBit);
    probe.add(draft);
}

std::vector<ProbeRecipe> recipes()
{
    using enum Behaviour;
    return {
        {Int32ConvolutionOutput, "A convolution of uint8 or int16 can write 32-bit values.", int32Output},
        {ConvolutionChangesSign, "A convolution can read int8 and write uint8, or the reverse.", changeOfSign},
        {LargeUnaryBlock, "A lone input can fill more than half of the input banks.", largeUnaryBlock},
        {SpareAccumulatorBanks, "A kernel can have more accumulator banks than it needs.", spareBanks},
        {LargeTile, "A tile can be larger than the output.", largeTile},
        {StaleStrideC, "STRIDE_C is ignored in NHWC.", staleBrickStride},
        {SideTiles, "An output can be split into columns.", probeOutputInColumns},
        {TruncatingRounding, "A kernel can round towards zero.", probeTruncation},
        {PartialDmaWait, "A DMA_WAIT can let the newest DMA run on.",
         [](ProbeBuilder& probe) { probePartialWait(probe, 1); }},
        {UntestedOperandScales, "The operands of an ADD can have different factors.", unequalFactors},
        {UntestedZeroPoints, "A MAX can change the zero point.", maximumWithZeroPoints},
        {UntestedScalar, "A scalar is sign-extended for a 32-bit operand.", scalarOf32Bits},
        {UntestedTable, "A table of bytes can follow a SUB.",
         [](ProbeBuilder& probe) { probe.add(ofTwoMaps(probe, Sub).withByteTable()); }},
        {UntestedCurve, "The built-in tanh can follow a MUL.", curveAfterProduct},
    };
}

} // namespace own_probe
} // namespace

std::vector<Probe> familyProbes(Accelerator accelerator)
{
    return buildProbes(accelerator, own_probe::recipes());
}

} // namespace weir::verify::u55
