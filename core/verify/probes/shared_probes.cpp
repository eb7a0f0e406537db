#include "verify/probes/shared_probes.h"

#include "base/invariant.h"
#include "verify/compute/weight_stream.h"

#include <cmath>

namespace weir::verify {
namespace {
namespace shared_probe {

using enum program::KernelKind;
using enum program::ElementType;
using enum program::Layout;

constexpr Extent small = {4, 4, 16};

void basics(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({6, 6, 4}).withZeroPoint(-3);
    const ProbeOperand made = probe.memory({6, 6, 16}, Int8, Bricks);
    const ProbeOperand pooled = probe.memory(made.size);
    probe.add(probe.filtered(Convolution, input, made, {0x5A5B5C5D, 41}, 3));
    probe.add(probe.kernel(MaxPool, made, pooled).withWindow(3));
    probe.add(probe.binary(Add, made, pooled, probe.memory(made.size)).withByteTable());
}

/// The second kernel needs nothing of the first, and its first block lies on what that reads last.
void outputOverInput(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({24, 8, 16});
    probe.add(probe.kernel(MaxPool, input, probe.memory(input.size)).withWindow(3));
    probe.add(probe.copy(probe.memory({2, 8, 16}), input.rows({22, 24})));
}

/// The second kernel has one row and one tile, and keeps the first one's further bases and strides.
void staleRegisters(ProbeBuilder& probe)
{
    // It comes first, so that the stale bases are not 0.
    const ProbeOperand row = probe.memory({1, 6, 16}, Int8, Bricks);
    const ProbeOperand input = probe.rolling({4, 4, 32}, Bricks);
    probe.add(probe.copy(input, probe.rolling(input.size, Bricks)));
    probe.add(probe.copy(row, probe.memory(row.size, Int8, Bricks)));
}

/// Rows of 15 bytes, so that no wrap is aligned.
void wrappedNhwc(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.rolling({6, 5, 3}, Nhwc);
    probe.add(probe.filtered(Depthwise, input, probe.rolling(input.size, Nhwc), {0x5A5B5C5D, 40}, 3));
}

void wrappedSecondInput(ProbeBuilder& probe)
{
    const ProbeOperand first = probe.memory(small);
    const ProbeOperand second = probe.rolling(small, Bricks);
    probe.add(probe.binary(Add, first, second, probe.memory(small)));
}

/// Its sums are stored whole, so that every weight shows. Magnitudes are spread evenly over a range.
KernelDraft convolutionOfMagnitudes(ProbeBuilder& probe, int outputs, Range magnitudes)
{
    const ProbeOperand input = probe.memory({1, 4, 64});
    KernelDraft draft = probe.filtered(Convolution, input, probe.memory({1, 4, outputs}, Int32), {});
    for (std::int16_t& weight : draft.filter.values) {
        const int magnitude = probe.draw(magnitudes.begin, magnitudes.end - 1);
        weight = static_cast<std::int16_t>(probe.draw(0, 1) == 0 ? magnitude : -magnitude);
    }
    draft.makesWeightChoices = true;
    return draft;
}

/// The encoder chooses for itself, and also for the zeros that pad a filter, so ever larger ones are tried.
void weightChoice(ProbeBuilder& probe, bool StreamChoices::* wanted, Range magnitudes)
{
    for (const int outputs : {8, 16, 32, 64}) {
        ProbeBuilder trial(probe.accelerator());
        const program::Kernel kernel = trial.prepared(convolutionOfMagnitudes(trial, outputs, magnitudes));
        bool makesWanted = false;
        bool makesOther = false;
        for (const ByteRange stream : kernel.weights.cores) {
            StreamChoices choices = stream.empty() ? StreamChoices() : choicesIn(trial.constantBytes(stream));
            makesWanted |= std::exchange(choices.*wanted, false);
            makesOther |= choices.hasOffsetOne || choices.hasNarrowRawSlice || choices.hasCodeBeyondWidth;
        }
        if (makesWanted && !makesOther) {
            probe.add(convolutionOfMagnitudes(probe, outputs, magnitudes));
            return;
        }
    }
    breakInvariant("no filter brings out a choice of the weight encoder");
}

/// With a shift of 33, one result in eight differs from that of rounding once.
void doubleRounding(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({4, 4, 8}, Int16);
    KernelDraft draft = probe.filtered(Convolution, input, probe.memory(small, Int16), {0x5A5B, 33});
    draft.kernel.arithmetic.rounding = program::Rounding::Double;
    probe.add(draft);
}

void computedWeights(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({2, 2, 8});
    program::Kernel kernel = probe.prepared(probe.filtered(Convolution, input, probe.memory({2, 2, 8}, Int32), {}));
    const auto [stored, moved] = probe.moveConstants(kernel.weights.region, kernel.weights.cores);
    probe.add(probe.copy(stored, moved));
    probe.append(program::Wait{program::Wait::Queue::Kernels, 0});
    probe.append(kernel);
}

void windowOfPadding(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({3, 4, 16});
    const ProbeOperand output = probe.memory(small);
    KernelDraft draft = probe.capabilities().has(SumPool) ? probe.copy(input, output)
                                                          : probe.filtered(Depthwise, input, output, {0x5A5B5C5D, 38});
    draft.kernel.window.y.padBefore = 1;
    probe.add(draft);
}

/// Between them the windows hold most of the counts up to 64, and many sums of either sign lie half way.
void paddedAverage(ProbeBuilder& probe)
{
    for (const auto& [taps, type] : {std::pair{3, Int8}, {8, Int8}, {2, UInt8}, {7, Int16}}) {
        const ProbeOperand input = probe.memory({8, 8, 8}, type);
        KernelDraft draft = probe.kernel(AveragePool, input, probe.memory(input.size, type)).withWindow(taps);
        draft.kernel.arithmetic.usesGlobalScale = false;
        probe.add(draft);
    }
}

/// 512 pairs of a base and a slope.
Blob interpolatedTable(const std::function<std::pair<int, int>(int entry)>& pairAt)
{
    Blob table;
    table.reserve(2048);
    for (int entry = -256; entry < 256; ++entry) {
        const auto [base, slope] = pairAt(entry);
        for (const int value : {base, base >> 8, slope, slope >> 8}) {
            table.push_back(static_cast<std::uint8_t>(value));
        }
    }
    return table;
}

/// 2,048 inputs, which reach every knot and beyond the last.
void curve(ProbeBuilder& probe, program::ActivationFunction function, std::uint32_t multiplier)
{
    const ProbeOperand input = probe.memory({16, 8, 16}, Int16);
    KernelDraft draft = probe.copy(input, probe.memory(input.size, Int16)).scaledBy({multiplier, 0});
    draft.kernel.arithmetic.activation.function = function;
    if (probe.capabilities().curvesAreTables) {
        // The knots are then the stream's own, and any of that shape show how the NPU interpolates.
        const auto knot = [](int entry) { return 32767 * entry / (std::abs(entry) + 48); };
        draft.table = interpolatedTable([&](int at) { return std::pair(knot(at), knot(at + 1) - knot(at)); });
    }
    probe.add(draft);
}

/// The worst input would overflow its 32-bit sums, and no likely one comes near.
void accumulatorHeadroom(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({1, 4, 320}, Int16);
    KernelDraft draft = probe.filtered(Convolution, input, probe.memory({1, 4, 2}, Int16), {1, 14});
    for (std::int16_t& weight : draft.filter.values) {
        weight = weight < 0 ? -255 : 255;
    }
    draft.kernel.arithmetic.wideAccumulators = false;
    if (probe.capabilities().wideMultiplierBits != probe.capabilities().multiplierBits) {
        probe.alsoUse(Behaviour::Int16NarrowAccumulators);
    }
    probe.add(draft);
}

/// As a softmax does. A whole shift leaves 0, and its low five bits leave the value or a fraction of it.
void longShift(ProbeBuilder& probe)
{
    const Extent size = {1, 1, 16};
    const ProbeOperand values = probe.constants(size, Int32, {0x7FFF0000, 0x12345678, 1000});
    const ProbeOperand shifts = probe.constants(size, Int32, {32, 33, 34, 35});
    probe.add(probe.binary(ShiftRight, values, shifts, probe.memory(size, Int32)));
}

void tableBeyondInt16(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small, Int16);
    KernelDraft draft = probe.copy(input, probe.memory(small, Int16));
    draft.kernel.arithmetic.activation.function = program::ActivationFunction::Table;
    draft.table = interpolatedTable([](int entry) { return std::pair(32000 + entry, 4000); });
    probe.add(draft);
}

KernelDraft plainCopy(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small);
    return probe.copy(input, probe.memory(small));
}

void zeroStride(ProbeBuilder& probe)
{
    KernelDraft draft = plainCopy(probe);
    draft.kernel.ifm.strideY = 0;
    probe.add(draft);
}

void operandsOfBothSigns(ProbeBuilder& probe)
{
    const ProbeOperand first = probe.memory(small);
    const ProbeOperand second = probe.memory(small, UInt8);
    probe.add(probe.binary(Add, first, second, probe.memory(small)));
}

void upscaledMaximum(ProbeBuilder& probe)
{
    constexpr std::uint32_t upscaleNearest = 0x00010107;
    const ProbeOperand input = probe.memory(small);
    KernelDraft draft = probe.kernel(MaxPool, input, probe.memory(small));
    draft.kernel.window.upscale = program::Upscale::Nearest;
    probe.add(draft);
    probe.insertBeforeLast({upscaleNearest});
}

void scaledMaximum(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small);
    probe.add(probe.kernel(MaxPool, input, probe.memory(small)).scaledBy({3, 2}));
}

void narrowClampBeforeTable(ProbeBuilder& probe)
{
    KernelDraft draft = plainCopy(probe).withByteTable();
    draft.kernel.arithmetic.activation.minimum = -50;
    draft.kernel.arithmetic.activation.maximum = 60;
    probe.add(draft);
}

void emptyDma(ProbeBuilder& probe)
{
    const ProbeOperand from = probe.memory(small);
    program::Dma dma = dmaBetween(from, probe.memory(small));
    dma.length = 0;
    probe.append(dma);
}

void tilesOfTwoHeights(ProbeBuilder& probe)
{
    constexpr std::uint32_t secondTileOfOneRow = 0x0000010C;
    probe.add(plainCopy(probe));
    probe.insertBeforeLast({secondTileOfOneRow});
}

std::vector<ProbeRecipe> recipes()
{
    using enum Behaviour;
    using program::ActivationFunction;
    return {
        {{}, "A convolution, a pool, an addition and a table work as in Vela's files.", basics},
        {OutputOverInput, "A kernel may overwrite the input of the one before it, without a wait.", outputOverInput},
        {StaleRegisters, "The bases of unused tiles, and strides that are never taken, are ignored.", staleRegisters},
        {WrappedNhwc, "An NHWC feature map can wrap around the end of a rolling buffer.", wrappedNhwc},
        {WrappedSecondInput, "A second input can wrap around the end of a rolling buffer.", wrappedSecondInput},
        {WeightOffsetOne, "A weight stream can have a direct offset of 1.",
         [](ProbeBuilder& probe) { weightChoice(probe, &StreamChoices::hasOffsetOne, {0, 128}); }},
        {WeightNarrowRaw, "A weight stream can have uncompressed indices of 6 bits, without a palette.",
         [](ProbeBuilder& probe) { weightChoice(probe, &StreamChoices::hasNarrowRawSlice, {1, 32}); }},
        {WeightBeyondWidth, "A weight's code can be wider than the width that its stream states.",
         [](ProbeBuilder& probe) { weightChoice(probe, &StreamChoices::hasCodeBeyondWidth, {1, 65}); }},
        {Int16DoubleRounding, "A convolution of 16-bit values can round twice.", doubleRounding},
        {ComputedWeights, "A convolution can read weights that a kernel has written.", computedWeights},
        {WindowOfPadding, "A window that lies wholly in the padding sums to 0.", windowOfPadding},
        {AverageLastBit, "A padded average rounds halves away from zero, as TensorFlow Lite's does.", paddedAverage},
        {TanhLastBit, "The 16-bit tanh is TensorFlow Lite's, to the last bit.",
         [](ProbeBuilder& probe) { curve(probe, ActivationFunction::Tanh, 3); }},
        {SigmoidLastBit, "The 16-bit sigmoid is TensorFlow Lite's, to the last bit.",
         [](ProbeBuilder& probe) { curve(probe, ActivationFunction::Sigmoid, 5); }},
        {AccumulatorHeadroom, "Weights may be of any size, as long as the sums fit.", accumulatorHeadroom},
        {ShiftOutOfRange, "A shift by 32 or more gives what the simulator's does.", longShift},
        {TableOutOfRange, "A 16-bit table's result wraps beyond int16.", tableBeyondInt16},
        {UntestedStride, "A stride of 0 repeats a row.", zeroStride},
        {UntestedTypes, "An ADD can take a signed and an unsigned operand.", operandsOfBothSigns},
        {UntestedUpscaling, "A max pool can upscale its input.", upscaledMaximum},
        {UntestedScale, "A max pool can scale its result.", scaledMaximum},
        {UntestedClamp, "A clamp can narrow a table's input.", narrowClampBeforeTable},
        {UntestedDma, "A DMA of no bytes does nothing.", emptyDma},
        {UntestedRegisterValue, "The height of an unused tile is ignored.", tilesOfTwoHeights},
    };
}

} // namespace shared_probe
} // namespace

std::vector<Probe> buildProbes(Accelerator accelerator, std::span<const ProbeRecipe> own)
{
    std::vector<ProbeRecipe> recipes = shared_probe::recipes();
    recipes.insert(recipes.end(), own.begin(), own.end());
    std::vector<Probe> probes;
    probes.reserve(recipes.size());
    for (const ProbeRecipe& recipe : recipes) {
        ProbeBuilder builder(accelerator, recipe.behaviour);
        recipe.build(builder);
        probes.emplace_back(builder.finish()).reading = recipe.reading;
    }
    return probes;
}

program::Dma dmaBetween(const ProbeOperand& from, const ProbeOperand& to)
{
    return {from.map.region, from.map.bases[0], to.map.region, to.map.bases[0], from.size.height * from.map.strideY};
}

void probeOutputInColumns(ProbeBuilder& probe)
{
    KernelDraft draft = shared_probe::plainCopy(probe);
    draft.kernel.ofm.width0 = 2;
    draft.kernel.ofm.bases[1] = probe.memory(draft.kernel.size).map.bases[0];
    probe.add(draft);
}

void probeTruncation(ProbeBuilder& probe)
{
    probe.add(shared_probe::plainCopy(probe).scaledBy({3, 2}, program::Rounding::Truncate));
}

void probePartialWait(ProbeBuilder& probe, int unfinished)
{
    const ProbeOperand from = probe.memory({16, 8, 16});
    const ProbeOperand first = probe.memory(from.size);
    probe.append(dmaBetween(from, first));
    for (int later = 0; later < unfinished; ++later) {
        probe.append(dmaBetween(from.rows({0, 1}), probe.memory({1, 8, 16})));
    }
    probe.append(program::Wait{program::Wait::Queue::Dmas, unfinished});
    probe.add(probe.copy(first.rows({15, 16}), probe.memory({1, 8, 16})));
    probe.keepOwnWaits();
}

} // namespace weir::verify
