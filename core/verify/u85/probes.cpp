#include "verify/u85/probes.h"

#include "npu/u85/kernel_mode.h"
#include "verify/probes/shared_probes.h"
#include "verify/u85/chip.h"

namespace weir::verify::u85 {
namespace {
namespace own_probe {

using enum program::KernelKind;
using enum program::ElementType;
using enum program::Layout;

constexpr Extent small = {4, 4, 16};
constexpr program::Scale toBytes = {0x5A5B5C5D, 39};

KernelDraft ofOneMap(ProbeBuilder& probe, program::KernelKind kind, program::ElementType from = Int8,
                     program::ElementType to = Int8)
{
    const ProbeOperand input = probe.memory(small, from);
    return probe.kernel(kind, input, probe.memory(small, to));
}

KernelDraft ofTwoMaps(ProbeBuilder& probe, program::KernelKind kind, const ProbeOperand& output,
                      program::ElementType from = Int8)
{
    const ProbeOperand first = probe.memory(output.size, from);
    return probe.binary(kind, first, probe.memory(output.size, from), output);
}

KernelDraft convolution(ProbeBuilder& probe, program::ElementType from, program::ElementType to, program::Scale scale)
{
    const ProbeOperand input = probe.memory({4, 4, 8}, from).withZeroPoint(from == UInt8 ? 120 : 0);
    return probe.filtered(Convolution, input, probe.memory({4, 4, 8}, to).withZeroPoint(to == UInt8 ? 130 : 0), scale);
}

// Arithmetic.

void narrowSums(ProbeBuilder& probe)
{
    KernelDraft draft = convolution(probe, Int16, Int16, toBytes);
    draft.kernel.arithmetic.wideAccumulators = false;
    probe.add(draft);
}

void inferredPairs(ProbeBuilder& probe)
{
    probe.add(convolution(probe, Int8, UInt8, toBytes));
    probe.add(convolution(probe, UInt8, Int8, toBytes));
    probe.add(convolution(probe, Int16, Int32, {}));
    probe.add(ofTwoMaps(probe, Sub, probe.memory(small, Int32)));
    probe.add(ofTwoMaps(probe, Mul, probe.memory(small, Int16)));
}

/// Each shift is one more than the least at which its offset tells, so a quarter of the operands show it.
void roundingOffsets(ProbeBuilder& probe)
{
    KernelDraft draft = ofTwoMaps(probe, Sub, probe.memory(small, Int16));
    program::Arithmetic& arithmetic = draft.kernel.arithmetic;
    arithmetic.scaleA = {0x5A5B5C5D, 25};
    arithmetic.roundingA.offset = 7;
    arithmetic.scaleB = {0x4B3C2D1E, 24};
    arithmetic.roundingB.offset = 8;
    probe.add(draft);
}

void inferredStages(ProbeBuilder& probe)
{
    probe.add(ofTwoMaps(probe, Max, probe.memory(small)).withByteTable());
    probe.add(ofOneMap(probe, MinPool).withWindow(2).withByteTable());
    probe.add(ofTwoMaps(probe, Greater, probe.memory(small).withZeroPoint(1)));
}

void sumWithZeroPoint(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small).withZeroPoint(-7);
    probe.add(probe.kernel(ReduceSum, input, probe.memory({4, 4, 1}, Int32)));
}

void scalarWithZeroPoint(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small);
    probe.add(probe.binary(Add, input, input.withZeroPoint(-9), probe.memory(small)).withScalar(20));
}

/// It is square, so that the other reading stays within it.
void matrixLayout(ProbeBuilder& probe)
{
    const ProbeOperand rows = probe.memory({1, 4, 16});
    const ProbeOperand matrix = probe.memory({1, 16, 16});
    probe.add(probe.binary(MatrixProduct, rows, matrix, probe.memory(rows.size, Int32)));
}

void divisionByZero(ProbeBuilder& probe)
{
    const Extent size = {1, 1, 16};
    const ProbeOperand dividends = probe.constants(size, Int32, {1000, INT32_MIN, -1000, 77});
    const ProbeOperand divisors = probe.constants(size, Int32, {0, -1, 0, 7});
    probe.add(probe.binary(Div, dividends, divisors, probe.memory(size, Int32)));
}

void ignoredOperandScale(ProbeBuilder& probe)
{
    KernelDraft draft = ofTwoMaps(probe, Mul, probe.memory(small)).scaledBy({1, 7});
    draft.kernel.arithmetic.scaleA = {3, 1};
    probe.add(draft);
}

void zeroPointOf16Bits(ProbeBuilder& probe)
{
    KernelDraft draft = ofOneMap(probe, SumPool, Int16, Int16);
    draft.kernel.ifm.zeroPoint = 100;
    probe.add(draft);
}

void tableOfWiderEntries(ProbeBuilder& probe)
{
    KernelDraft draft = ofOneMap(probe, SumPool, Int8, Int16).withByteTable();
    draft.table.resize(512, 0x55);
    program::Kernel kernel = probe.prepared(draft);
    kernel.arithmetic.activation.tableFormat = program::TableFormat::Int8To16;
    kernel.arithmetic.activation.minimum = INT8_MIN;
    kernel.arithmetic.activation.maximum = INT8_MAX;
    probe.append(kernel);
}

void indexOfLargestRow(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small);
    KernelDraft draft = probe.kernel(ArgMaxY, input, probe.memory({1, 4, 16}, Int32));
    draft.kernel.window.y.taps = small.height;
    probe.add(draft.scaledBy({1, 16}, program::Rounding::Floor));
}

void poolWithWideSums(ProbeBuilder& probe)
{
    KernelDraft draft = ofOneMap(probe, SumPool, Int16, Int16).scaledBy({1, 1});
    draft.kernel.arithmetic.wideAccumulators = true;
    probe.add(draft);
}

// Windows, weights and blocks.

void longWindow(ProbeBuilder& probe)
{
    constexpr int taps = 208;
    const ProbeOperand input = probe.memory({1, taps + 3, 2});
    KernelDraft draft = probe.filtered(Depthwise, input, probe.memory({1, 4, 2}, Int32), {});
    draft.kernel.window.x.taps = draft.filter.width = taps;
    draft.filter.values.resize(std::size_t{2} * taps);
    std::ranges::generate(draft.filter.values, [&] { return static_cast<std::int16_t>(probe.draw(-127, 127)); });
    probe.add(draft);
}

void fastWeightsWithoutTable(ProbeBuilder& probe)
{
    constexpr ByteRange tableInHeader = {14, 32};
    KernelDraft draft = convolution(probe, Int8, Int32, {});
    draft.changeSetup = [](npu::KernelSetup& setup) {
        auto mode = npu::u85::KernelMode::numbered(setup.mode);
        mode.coding.isFast = true;
        setup.mode = mode.number();
    };
    const program::Kernel kernel = probe.prepared(draft);
    const Bytes header = kernel.weights.cores[0].begin;
    std::ranges::fill(probe.constantBytes({header + tableInHeader.begin, header + tableInHeader.end}), 0);
    probe.append(kernel);
}

/// Every size of micro-block divides 4x4x64.
KernelDraft inTwoBlocks(ProbeBuilder& probe, Extent block, int depth, program::Scale scale)
{
    const ProbeOperand input = probe.memory({2 * block.height, block.width, 4});
    KernelDraft draft = probe.filtered(Convolution, input, probe.memory({2 * block.height, block.width, depth}), scale);
    draft.changeSetup = [block](npu::KernelSetup& setup) { setup.block = block; };
    return draft;
}

void singleBuffering(ProbeBuilder& probe)
{
    Extent block = {4, 8, 64};
    while (2 * block.elements() * 4 <= chipSpecOf(probe.accelerator()).accumulatorBytes) {
        block.height += 4;
    }
    probe.add(inTwoBlocks(probe, block, 8, toBytes));
}

/// The encoder never starts sums from IFM2, so a first kernel describes that, and a word of our own selects it.
void loadedSums(ProbeBuilder& probe)
{
    constexpr std::uint32_t accumulatorFormatCode = 0x0124;
    constexpr std::uint32_t startsFromSecondInput = 2U << 20;
    const ProbeOperand sums = probe.constants({8, 4, 4}, Int32, {-9000, 14000, 500, -20000, 3333});
    probe.add(probe.binary(Max, sums, sums, probe.memory(sums.size, Int32)));
    probe.add(inTwoBlocks(probe, {4, 4, 64}, sums.size.depth, toBytes));
    probe.insertBeforeLast([](const ProbeBuilder::Words& stream) {
        std::uint32_t format = 0;
        for (std::size_t word = 0; word < stream.size(); word += (stream[word] & 0x4000) != 0 ? 2 : 1) {
            format = (stream[word] & 0xFFFF) == accumulatorFormatCode ? stream[word] : format;
        }
        return ProbeBuilder::Words{format | startsFromSecondInput};
    });
}

/// Each kernel is one block.
void keptWindowSums(ProbeBuilder& probe)
{
    constexpr Extent size = {4, 4, 16};
    for (const program::KernelKind kind : {Convolution, Depthwise}) {
        const ProbeOperand output = probe.memory(size);
        for (const bool keeps : {true, false}) {
            KernelDraft draft = probe.filtered(kind, probe.memory(size), output, toBytes, 3);
            draft.changeSetup = [](npu::KernelSetup& setup) { setup.block = {4, 4, 64}; };
            program::Kernel kernel = probe.prepared(draft);
            kernel.arithmetic.keepsSums = keeps;
            kernel.arithmetic.sumsStart = keeps ? program::SumsStart::Reset : program::SumsStart::Kept;
            kernel.ofm.region = keeps ? program::noRegion : kernel.ofm.region;
            probe.append(kernel);
        }
    }
}

void widerResize(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({2, 8, 16});
    KernelDraft draft = probe.kernel(ResizeNearest, input, probe.memory({2, 4, 16})).scaledBy({1, 16});
    draft.kernel.window.resizeY = {1, 1, 0, 2};
    draft.kernel.window.resizeX = {2, 1, 0, 8};
    probe.add(draft);
}

// Places in memory.

void crossedStrides(ProbeBuilder& probe)
{
    for (const auto map : {&program::Kernel::ifm, &program::Kernel::ofm}) {
        KernelDraft draft = ofOneMap(probe, SumPool);
        std::swap((draft.kernel.*map).strideY, (draft.kernel.*map).strideX);
        probe.add(draft);
    }
}

void reversedBricks(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small);
    KernelDraft draft = probe.copy(input, probe.memory(small, Int8, Bricks));
    draft.kernel.reversal = program::Reversal::Channels;
    probe.add(draft);
}

/// Two groups of records, each with biases of its own.
void reversedWithRecords(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({2, 2, 32});
    KernelDraft draft = probe.filtered(Depthwise, input, probe.memory(input.size), {0x5A5B5C5D, 37});
    draft.kernel.reversal = program::Reversal::Channels;
    probe.add(draft);
}

/// The table goes on beyond its last row, so that an NPU that takes the index reads nothing that it must not.
void indexBeyondTable(ProbeBuilder& probe)
{
    constexpr Bytes row = 16;
    const ProbeOperand table = probe.memory({10, 1, 16});
    const ProbeOperand indices = probe.constants({1, 1, 3}, Int32, {1, 9, 0});
    program::Dma dma = dmaBetween(table.rows({0, 1}), probe.memory({3, 1, 16}));
    dma.runs = {3, row, row};
    dma.indices = {program::DmaIndices::Side::Source, indices.map.region, 3, indices.map.bases[0]};
    probe.append(dma);
}

// Order in time.

void elementwiseOverInput(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory({24, 8, 16});
    probe.add(probe.kernel(MaxPool, input, probe.memory(input.size)).withWindow(3));
    probe.add(ofTwoMaps(probe, Add, input.rows({22, 24})));
}

/// A long DMA, and as many short ones as fill the queue. The kernel reads the end of the first, and does not wait.
void fullDmaQueue(ProbeBuilder& probe)
{
    const ProbeOperand from = probe.memory({24, 8, 16});
    const ProbeOperand first = probe.memory(from.size);
    probe.append(dmaBetween(from, first));
    for (int later = 0; later < chip::dmasInFlight; ++later) {
        probe.append(dmaBetween(from.rows({0, 1}), probe.memory({1, 8, 16})));
    }
    probe.add(probe.copy(first.rows({23, 24}), probe.memory({1, 8, 16})));
}

/// The branch would skip the second kernel. All that the first stores is odd.
void branchAfterManyElements(ProbeBuilder& probe)
{
    constexpr std::uint32_t waitForKernels = 0x00000012;
    constexpr std::uint32_t branchIfFlagged = 0x00014100;
    const ProbeOperand odd = probe.constants({1, 1, 16}, Int8, {1, 3});
    probe.add(probe.copy(odd, probe.memory(odd.size)));
    probe.add(ofOneMap(probe, SumPool));
    probe.insertBeforeLast([](const ProbeBuilder::Words& stream) {
        const auto stopAddress = static_cast<std::uint32_t>(4 * (stream.size() + 2));
        return ProbeBuilder::Words{waitForKernels, branchIfFlagged, stopAddress};
    });
}

// Chains.

KernelDraft headOfChain(ProbeBuilder& probe)
{
    return ofTwoMaps(probe, Add, ProbeBuilder::handed(small, 0));
}

KernelDraft addingLink(ProbeBuilder& probe, const ProbeOperand& operand, const ProbeOperand& output)
{
    return probe.binary(Add, ProbeBuilder::handed(output.size, 0), operand, output);
}

/// Of a link's operands, only the first can wrap without a second behaviour.
void wrapsInChain(ProbeBuilder& probe)
{
    const KernelDraft head = headOfChain(probe);
    const ProbeOperand operand = probe.rolling(small, Bricks);
    probe.addChain({head, probe.binary(Add, operand, ProbeBuilder::handed(small, 0), probe.rolling(small, Bricks))});
}

void inferredLinks(ProbeBuilder& probe)
{
    const KernelDraft head = headOfChain(probe);
    const KernelDraft least =
        probe.binary(Min, ProbeBuilder::handed(small, 0), probe.memory(small), ProbeBuilder::handed(small, 1));
    const KernelDraft magnitude = probe.kernel(Abs, ProbeBuilder::handed(small, 1), ProbeBuilder::handed(small, 2));
    const ProbeOperand last = ProbeBuilder::handed(small, 2);
    probe.addChain({head, least, magnitude, probe.binary(Xor, last, last, probe.memory(small)).withScalar(0x35)});
}

void chainInStripes(ProbeBuilder& probe)
{
    const ProbeOperand input = probe.memory(small);
    const ProbeOperand operand = probe.memory(small);
    const ProbeOperand output = probe.memory(small);
    for (const Range rows : {Range{0, 2}, Range{2, 4}}) {
        const bool isTop = rows.begin == 0;
        KernelDraft head = probe.filtered(Depthwise, input.rows(isTop ? Range{0, 3} : Range{1, 4}),
                                          ProbeBuilder::handed(output.rows(rows).size, 0), toBytes, 3);
        (isTop ? head.kernel.window.y.padAfter : head.kernel.window.y.padBefore) = 0;
        probe.addChain({head, addingLink(probe, operand.rows(rows), output.rows(rows))});
    }
}

void chainInPlace(ProbeBuilder& probe)
{
    const KernelDraft head = headOfChain(probe);
    const ProbeOperand operand = probe.memory(small);
    probe.addChain({head, addingLink(probe, operand, operand)});
}

void twoTablesInChain(ProbeBuilder& probe)
{
    const KernelDraft head = headOfChain(probe).withByteTable();
    const ProbeOperand operand = probe.memory(small);
    probe.addChain({head, addingLink(probe, operand, probe.memory(small)).withByteTable()});
}

std::vector<ProbeRecipe> recipes()
{
    using enum Behaviour;
    return {
        {Int16NarrowAccumulators, "A convolution of 16-bit values can have 32-bit accumulators.", narrowSums},
        {InferredTypes, "Any operation can write any type of up to 32 bits.", inferredPairs},
        {InferredRoundingOffset, "An operand can have a double-rounding offset of 7 or 8.", roundingOffsets},
        {InferredOutputStage, "A table or a zero point can follow any operation.", inferredStages},
        {ReduceSumZeroPoint, "A REDUCE_SUM subtracts its input's zero point.", sumWithZeroPoint},
        {ScalarZeroPoint, "The zero point is subtracted from a scalar operand.", scalarWithZeroPoint},
        {MatrixLayout, "A matrix product's second input has a column for each output channel.", matrixLayout},
        {UndefinedDivision, "A division by 0, or of -2^31 by -1, gives 0.", divisionByZero},
        {ValueBeyondInt32, "A result wraps to 32 bits before it is clamped.",
         [](ProbeBuilder& probe) { probe.add(ofTwoMaps(probe, Mul, probe.memory(small), Int32)); }},
        {UntestedOperandScales, "A MUL ignores its operands' scales.", ignoredOperandScale},
        {UntestedZeroPoints, "An int16 input can have a zero point.", zeroPointOf16Bits},
        {UntestedTable, "A table can turn int8 into int16.", tableOfWiderEntries},
        {UntestedOperation, "ARGMAX_Y finds the first largest row.", indexOfLargestRow},
        {UntestedAccumulators, "A pool can have 48-bit accumulators.", poolWithWideSums},
        {UntestedRounding, "A kernel can round towards zero.", probeTruncation},
        {LargeWindow, "A filter's window can be over 200 long.", longWindow},
        {FastWeightsEmptyTable, "Raw weights in the fast format ignore their table.", fastWeightsWithoutTable},
        {SingleBufferedConvolution, "A convolution's block can take over half of the accumulators.", singleBuffering},
        {SumsLoadedInBlocks, "A convolution of several blocks can start its sums from a feature map.", loadedSums},
        {KeptSumsOfWindows, "Sums can be kept between kernels with windows of several taps.", keptWindowSums},
        {UntestedResize, "A RESIZE can be given more columns than it reaches.", widerResize},
        {TransposingStrides, "Columns can lie further apart than rows.", crossedStrides},
        {UntestedTiles, "An output can be split into columns.", probeOutputInColumns},
        {UntestedLayout, "Channels can be reversed in bricks.", reversedBricks},
        {ReversedScaleRecords, "Scale records keep their order when channels are reversed.", reversedWithRecords},
        {IndexOutOfRange, "A DMA skips a run whose index is out of range.", indexBeyondTable},
        {ElementwiseOverwritesInput, "An elementwise kernel may overwrite a pool's input, without a wait.",
         elementwiseOverInput},
        {DmaQueueDepth, "A DMA has finished once four more have been started.", fullDmaQueue},
        {PartialDmaWait, "A DMA_WAIT can let two DMAs run on.",
         [](ProbeBuilder& probe) { probePartialWait(probe, 2); }},
        {UnspecifiedFlag, "No branch is taken after a kernel that stores several elements.", branchAfterManyElements},
        {WrappedInChain, "A link's operand and a chain's output can wrap around a rolling buffer.", wrapsInChain},
        {InferredLink, "Any elementwise mode can follow another kernel in a chain.", inferredLinks},
        {StripedChain, "A chain can be cut into stripes.", chainInStripes},
        {ChainOverOperand, "A chain can write in place over a link's operand.", chainInPlace},
        {ChainWithTables, "Several members of a chain can have a table.", twoTablesInChain},
    };
}

} // namespace own_probe
} // namespace

std::vector<Probe> familyProbes(Accelerator accelerator)
{
    return buildProbes(accelerator, own_probe::recipes());
}

} // namespace weir::verify::u85
