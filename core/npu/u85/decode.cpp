#include "npu/u85/decode.h"

#include "npu/stream_decoder.h"
#include "npu/u85/chip_spec.h"
#include "npu/u85/registers.h"

#include <bitset>
#include <utility>

namespace weir::npu::u85 {
namespace {

using program::FeatureMap;
using program::Kernel;
using program::KernelKind;

/// The parameter is one that its field names.
KernelKind kindOf(KernelCommand command)
{
    std::size_t kind = 0;
    while (kind + 1 < program::kernelKindCount && commandOf(static_cast<KernelKind>(kind)) != command) {
        ++kind;
    }
    return static_cast<KernelKind>(kind);
}

class Decoder : public StreamDecoder<Decoder, Registers> {
public:
    Decoder(std::span<const std::uint32_t> words, Accelerator accelerator)
        : m_npu(chipSpecOf(accelerator)), m_beginsCommand(words.size()), m_isTarget(words.size())
    {
        Registers::forEachCommand(words, [&](Code code, int word) {
            m_beginsCommand[word] = true;
            if (code == Code::Branch && words[word + 1] / 4 < words.size()) {
                m_isTarget[words[word + 1] / 4] = true;
            }
        });
    }

    static RegisterValue bitsInUse(Code /*code*/, RegisterValue covered) { return covered; }

    void execute(Code code, RegisterValue value)
    {
        if (m_isTarget[word()]) {
            forgetRegisters();
        }
        switch (code) {
        case Code::Irq:
        case Code::PmuMask: report(Kind::Untested, "the command {}", Registers::rowOf(code).name); break;
        case Code::Conv:
        case Code::Depthwise:
        case Code::Pool:
        case Code::Elementwise:
        case Code::Resize: add(kernel(kindOf({code, value}))); break;
        case Code::DmaStart: add(dma()); break;
        case Code::DmaWait: add(program::Wait{program::Wait::Queue::Dmas, static_cast<int>(value)}); break;
        case Code::KernelWait: add(program::Wait{program::Wait::Queue::Kernels, static_cast<int>(value)}); break;
        case Code::Branch: add(branch(value)); break;
        default: m_isNew.set(static_cast<std::size_t>(code)); m_isLost.reset(static_cast<std::size_t>(code));
        }
    }

private:
    using RegisterSet = std::bitset<codeCount>;

    void noteUse(Code code) { m_isUsed.set(static_cast<std::size_t>(code)); }
    Bytes stride(Code code) { return field::stride.read(held(code)); }

    program::Scale scale(Code code)
    {
        return {static_cast<std::uint32_t>(number(code, field::multiplier)), number(code, field::scaleShift)};
    }

    std::uint8_t roundingOffset(Code code)
    {
        const int offset = number(code, field::roundingOffset);
        if (offset > field::largestRoundingOffset) {
            report(Kind::FieldRange, "{} has the rounding offset {}", Registers::rowOf(code).name, offset);
            return 0;
        }
        return static_cast<std::uint8_t>(offset);
    }

    /// A map that is nowhere.
    FeatureMap formatOnly(int registers)
    {
        FeatureMap map = format(registers, registers == ofmRegisters ? field::outputBits : field::inputBits);
        map.region = program::noRegion;
        noteUse(Code::IfmPrecision + registers);
        noteUse(Code::IfmZeroPoint + registers);
        return map;
    }

    /// The first two of three tiles that lie one below the other are as tiles 0 and 2 of four.
    void readStackedTiles(FeatureMap& map, int registers, Extent box)
    {
        report(Kind::Untested, "3x1 tiles");
        const int rows = number(Code::IfmHeight0 + registers, field::rows);
        map.placeAt(address(Code::IfmBase0 + registers), std::max({1, box.height, box.width}));
        if (rows < box.height) {
            map.wrapAfter(rows, address(Code::IfmBase1 + registers));
            if (number(Code::IfmHeight1 + registers, field::rows) < box.height) {
                report(Kind::FieldRange, "a feature map takes all of three 3x1 tiles, which is not supported");
            }
        }
    }

    FeatureMap featureMap(int registers, Extent box)
    {
        FeatureMap map = formatOnly(registers);
        const auto storage = static_cast<Storage>(number(Code::IfmPrecision + registers, field::storage));
        if (storage == Storage::None) {
            return map;
        }
        map.region = number(Code::IfmRegion + registers, field::region);
        noteUse(Code::IfmRegion + registers);
        if (storage == Storage::Chained) {
            map.region += program::chainRegion;
            return map;
        }
        map.strideX = stride(Code::IfmStrideX + registers);
        map.strideY = stride(Code::IfmStrideY + registers);
        map.strideC = stride(Code::IfmStrideC + registers);
        if (storage == Storage::StackedTiles) {
            readStackedTiles(map, registers, box);
        } else {
            readTiles(map, registers, box);
        }
        const bool hasRight = map.width0 < box.width;
        const std::array isTileUsed = {true, hasRight, map.height0 < box.height, hasRight && map.height1 < box.height};
        for (int tile = 0; tile < 4; ++tile) {
            if (isTileUsed[tile]) {
                noteUse(Code::IfmBase0 + (registers + tile));
            }
        }
        for (Code code = Code::IfmStrideX; code <= Code::IfmHeight1; code = code + 1) {
            noteUse(code + registers);
        }
        return map;
    }

    void readOperandScale(Code code, program::Scale& scaleOfOperand, program::OperandRounding& rounding)
    {
        scaleOfOperand = scale(code);
        rounding = {roundingByValue[number(code, field::operandRounding)], roundingOffset(code)};
    }

    void readOperands(Kernel& kernel)
    {
        program::Arithmetic& arithmetic = kernel.arithmetic;
        const bool isBinary = program::isBinary(arithmetic.kind);
        arithmetic.operandScaling = program::OperandScaling::Both;
        readOperandScale(Code::IfmScale, arithmetic.scaleA, arithmetic.roundingA);
        if (isBinary || arithmetic.kind == KernelKind::LeakyRelu) {
            readOperandScale(Code::Ifm2Scale, arithmetic.scaleB, arithmetic.roundingB);
        }
        arithmetic.scalarIsFirst = flag(Code::IfmBroadcast, field::scalar);
        const bool scalarIsSecond = flag(Code::Ifm2Broadcast, field::scalar) && isBinary;
        if (arithmetic.scalarIsFirst && scalarIsSecond) {
            reportBrokenRule("operand-types", "Both operands are OP_SCALAR");
        }
        if (arithmetic.scalarIsFirst || scalarIsSecond) {
            arithmetic.scalar = number(Code::Scalar, field::scalarValue);
        }
        kernel.ifmDepth = kernel.size.depth;
        kernel.ifmBroadcast = broadcast(Code::IfmBroadcast);
        if (isBinary) {
            kernel.broadcast = broadcast(Code::Ifm2Broadcast);
            kernel.ifm2 = scalarIsSecond ? formatOnly(ifm2Registers) : featureMap(ifm2Registers, kernel.ifm2Size());
        }
    }

    program::ResizeAxis resizeAxis(Code steps, Code inputSize, int blockSize)
    {
        const int denominator = number(steps + 1, field::resizeDenominator);
        const program::ResizeAxis axis = {
            denominator, number(steps, field::stepWhole) * denominator + number(steps, field::stepRemainder),
            number(steps + 2, field::resizeOffset), number(inputSize, field::rows)};
        const int blockStep = (blockSize - 1) * axis.step;
        if (number(steps, field::stepRemainder) >= denominator) {
            report(Kind::FieldRange, "{} has a remainder that is not below its denominator",
                   Registers::rowOf(steps).name);
            return {};
        }
        if (number(steps, field::blockStepWhole) != blockStep / denominator ||
            number(steps, field::blockStepRemainder) != blockStep % denominator) {
            reportBrokenRule("resize-step",
                             fmt::format("{} does not hold the step of a block of {}, which is {}/{}",
                                         Registers::rowOf(steps).name, blockSize, blockStep, denominator));
        }
        return axis;
    }

    void readResize(Kernel& kernel)
    {
        kernel.window.resizeY = resizeAxis(Code::ResizeY, Code::KernelHeight, kernel.block.height);
        kernel.window.resizeX = resizeAxis(Code::ResizeX, Code::KernelWidth, kernel.block.width);
        if ((held(Code::PadTop) | held(Code::PadLeft) | held(Code::PadRight) | held(Code::PadBottom)) != 0) {
            report(Kind::Untested, "a RESIZE with padding");
        }
        kernel.ifm2.zeroPoint = number(Code::Ifm2ZeroPoint, field::storedValue);
        noteUse(Code::Ifm2ZeroPoint);
    }

    void readWeights(Kernel& kernel)
    {
        const program::Arithmetic& arithmetic = kernel.arithmetic;
        if (program::hasWeights(arithmetic.kind) || arithmetic.kind == KernelKind::MatrixProduct) {
            kernel.weightCoding = {flag(Code::WeightFormat, field::fastWeights),
                                   flag(Code::WeightFormat, field::sparseWeights)};
        }
        if (program::hasWeights(arithmetic.kind)) {
            kernel.weights.region = number(Code::WeightRegion, field::region);
            for (int decoder = 0; decoder < m_npu.decoders; ++decoder) {
                kernel.weights.cores[decoder] = byteRange(Code::WeightBase + 2 * decoder, decoder == 0);
            }
        }
        if (!arithmetic.usesGlobalScale && !arithmetic.keepsSums) {
            kernel.scales = {number(Code::ScaleRegion, field::region), {byteRange(Code::ScaleBase, true)}};
        }
    }

    void readOutputStage(Kernel& kernel)
    {
        program::Arithmetic& arithmetic = kernel.arithmetic;
        kernel.outputOrder = orderByValue[number(Code::OfmPrecision, field::transposition)];
        kernel.reversal = static_cast<program::Reversal>(number(Code::OfmPrecision, field::reversal));
        kernel.ofm = featureMap(ofmRegisters, kernel.ofmSize());
        arithmetic.usesGlobalScale = flag(Code::OfmPrecision, field::globalScale);
        arithmetic.rounding = roundingByValue[number(Code::OfmScale, field::rounding)];
        arithmetic.roundingOffset = roundingOffset(Code::OfmScale);
        if (arithmetic.usesGlobalScale || !program::accumulates(arithmetic.kind)) {
            arithmetic.outputScale = scale(Code::OfmScale);
        }

        using enum program::ActivationFunction;
        const int function = number(Code::Activation, field::function);
        arithmetic.activation = {.function = function == field::tanhFunction      ? Tanh
                                             : function == field::sigmoidFunction ? Sigmoid
                                             : function != 0                      ? Table
                                                                                  : None,
                                 .minimum = storedValue(Code::ActivationMin, kernel.ofm.type),
                                 .maximum = storedValue(Code::ActivationMax, kernel.ofm.type),
                                 .clamps = !flag(Code::Activation, field::noClamp),
                                 .tableFormat = tableFormatByValue[function]};
        kernel.tableSlot = number(Code::Activation, field::tableNumber);
    }

    void readBlocks(Kernel& kernel)
    {
        kernel.block = {number(Code::BlockHeight, field::blockRows), number(Code::BlockWidth, field::blockColumns),
                        number(Code::BlockDepth, field::blockChannels)};
        kernel.microBlock = microBlockByValue[number(Code::AccumulatorFormat, field::microBlock)];
        kernel.blockDependency = number(Code::BlockDependency, field::blockDependency);
        program::Arithmetic& arithmetic = kernel.arithmetic;
        arithmetic.wideAccumulators = flag(Code::AccumulatorFormat, field::accumulators);
        arithmetic.sumsStart = static_cast<program::SumsStart>(number(Code::AccumulatorFormat, field::sumsStart));
        arithmetic.keepsSums = flag(Code::AccumulatorFormat, field::keepsSums);
    }

    /// `chain-registers`, and the part of `chain-shape` that a kernel cannot show.
    void checkChainRegisters(const Kernel& kernel)
    {
        static const RegisterSet lostInChain = [] {
            RegisterSet all;
            for (std::size_t code = 0; code < codeCount; ++code) {
                all[code] = isLostInChain(static_cast<Code>(code));
            }
            return all;
        }();
        if (kernel.isInChain()) {
            m_isLost |= lostInChain & ~m_isNew;
        }
        if (const RegisterSet missing = m_isLost & m_isUsed; missing.any()) {
            std::size_t first = 0;
            while (!missing[first]) {
                ++first;
            }
            reportBrokenRule("chain-registers",
                             fmt::format("The kernel {} a chain, and {} has not been written again for it",
                                         kernel.isInChain() ? "is in" : "follows", codeTable[first].name));
            m_isLost &= ~missing;
        }
        const RegisterValue depth = isWritten(Code::IfmDepth) ? held(Code::IfmDepth) : 0;
        if (std::exchange(m_lastDepth, depth) != depth && kernel.isChainLink()) {
            reportBrokenRule("chain-shape", "IFM_DEPTH changes within a chain");
        }
        m_isLost |= kernel.isInChain() ? lostInChain : RegisterSet();
        m_isNew = m_isUsed = {};
    }

    Kernel kernel(KernelKind kind)
    {
        Kernel kernel;
        kernel.arithmetic.kind = kind;
        kernel.size = outputSize();
        kernel.window.upscale = static_cast<program::Upscale>(number(Code::IfmUpscale, field::upscale));
        kernel.ifm2.region = program::noRegion;
        readBlocks(kernel);
        readOutputStage(kernel);
        if (program::isElementwise(kind)) {
            readOperands(kernel);
        } else {
            kernel.ifmDepth = number(Code::IfmDepth, field::channels);
            program::isResize(kind) ? readResize(kernel) : readWindow(kernel);
        }
        if (program::accumulates(kind)) {
            readWeights(kernel);
            if (kernel.hasIfm2()) {
                kernel.ifm2 = featureMap(ifm2Registers, kernel.ifm2Size());
            }
        }
        kernel.ifm = kernel.hasIfm() ? featureMap(ifmRegisters, kernel.ifmSize()) : formatOnly(ifmRegisters);
        checkChainRegisters(kernel);
        return kernel;
    }

    int dmaRegion(Code code) { return static_cast<int>(held(code) & (field::region.mask() | field::internal.mask())); }

    program::Dma dma()
    {
        using Side = program::DmaIndices::Side;
        program::Dma dma = {dmaRegion(Code::DmaSourceRegion), address(Code::DmaSource),
                            dmaRegion(Code::DmaDestinationRegion), address(Code::DmaDestination),
                            address(Code::DmaLength)};
        const int dimensions = 1 + number(Code::DmaSourceRegion, field::dmaMode);
        const bool gathers = flag(Code::DmaSourceRegion, field::indexed);
        const bool scatters = flag(Code::DmaDestinationRegion, field::indexed);
        const int runs = dimensions > 1 ? number(Code::DmaSize0, field::count) : 1;
        if (dimensions > 1 || gathers) {
            dma.runs.sourceStride = stride(Code::DmaSourceStride0);
        }
        if (dimensions > 1 || scatters) {
            dma.runs.destinationStride = stride(Code::DmaDestinationStride0);
        }
        dma.runs.count = runs;
        if (dimensions > 2) {
            dma.planes = {number(Code::DmaSize1, field::count), stride(Code::DmaSourceStride1),
                          stride(Code::DmaDestinationStride1)};
        }
        if (gathers && scatters) {
            report(Kind::FieldRange, "both sides of the DMA are indexed");
        }
        if (gathers || scatters) {
            dma.indices = {gathers ? Side::Source : Side::Destination, number(Code::DmaIndexRegion, field::region),
                           number(Code::DmaLargestIndex, field::largestIndex), address(Code::DmaIndices),
                           dimensions > 2 ? Bytes{sizeof(std::int32_t)} * runs + stride(Code::DmaIndexSkip) : 0};
        }
        return dma;
    }

    program::Branch branch(RegisterValue value)
    {
        const std::int64_t target = field::branchTarget.read(value);
        if (target % 4 != 0 || target / 4 >= std::ssize(m_beginsCommand) || !m_beginsCommand[target / 4]) {
            report(Kind::Format, "BRANCH goes to byte {}, where no command begins", target);
        }
        return {static_cast<int>(target / 4), field::condition.read(value) != 0};
    }

    const ChipSpec& m_npu;
    std::vector<bool> m_beginsCommand; ///< For each word.
    std::vector<bool> m_isTarget;
    RegisterSet m_isNew;  ///< Written since the last kernel.
    RegisterSet m_isUsed; ///< By the kernel that is being read, of those that a chain loses.
    RegisterSet m_isLost;
    RegisterValue m_lastDepth = 0;
};

} // namespace

DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator,
                           const program::CommandVisitor& visit)
{
    return Decoder(words, accelerator).run(words, visit);
}

} // namespace weir::npu::u85
