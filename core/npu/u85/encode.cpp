#include "npu/u85/encode.h"

#include "npu/u85/chip_spec.h"
#include "npu/u85/registers.h"

#include <bit>

namespace weir::npu::u85 {
namespace {

/// The value of a field that stands for `meaning`.
template <typename Meanings, typename Meaning>
int valueFor(const Meanings& byValue, Meaning meaning)
{
    return static_cast<int>(std::ranges::find(byValue, meaning) - byValue.begin());
}

RegisterValue scaleValueOf(program::Scale scale, int roundingOffset)
{
    return field::multiplier(scale.multiplier) | field::scaleShift(scale.shift) | field::roundingOffset(roundingOffset);
}

RegisterValue broadcastValueOf(program::Broadcast broadcast)
{
    return field::broadcastRows(broadcast.rows) | field::broadcastColumns(broadcast.columns) |
           field::broadcastChannels(broadcast.channels);
}

class Encoder : public StreamEncoder<Encoder, Registers> {
public:
    Encoder(program::Segment& segment, const ChipSpec& spec, RegisterWrites writes)
        : StreamEncoder(segment, spec.addressBits, writes), m_spec(spec), m_next(segment.commands.begin())
    {
    }

private:
    friend StreamEncoder;

    void forgetAroundChain(const program::Kernel& kernel)
    {
        for (Code code = Code::IfmRegion; kernel.isInChain() && code <= Code::OfmPrecision; code = code + 1) {
            if (isLostInChain(code)) {
                forget(code);
            }
        }
    }

    /// `more` are further bits of its precision.
    void prepareOperand(int registers, const program::FeatureMap& map, Extent box, bool isStoredNowhere,
                        RegisterValue more = 0)
    {
        const Storage storage = isStoredNowhere ? Storage::None : map.isChained() ? Storage::Chained : Storage::Tiles;
        const Field& bits = registers == ofmRegisters ? field::outputBits : field::inputBits;
        set(Code::IfmPrecision + registers, field::isSigned(!program::isUnsigned(map.type)) |
                                                bits(std::countr_zero<unsigned>(program::bytesOf(map.type))) |
                                                field::layout(static_cast<int>(map.layout)) |
                                                field::storage(static_cast<int>(storage)) | more);
        set(Code::IfmZeroPoint + registers, field::storedValue(map.zeroPoint));
        if (storage == Storage::Chained) {
            set(Code::IfmRegion + registers, field::region(map.region - program::chainRegion));
        } else if (storage == Storage::Tiles) {
            prepareMap(registers, map, box);
        }
    }

    void prepareOperandScale(Code code, program::Scale scale, program::OperandRounding rounding)
    {
        set(code,
            scaleValueOf(scale, rounding.offset) | field::operandRounding(valueFor(roundingByValue, rounding.mode)));
    }

    void prepareElementwise(const program::Kernel& kernel)
    {
        const program::Arithmetic& arithmetic = kernel.arithmetic;
        const bool isBinary = program::isBinary(arithmetic.kind);
        prepareOperandScale(Code::IfmScale, arithmetic.scaleA, arithmetic.roundingA);
        if (isBinary || arithmetic.kind == program::KernelKind::LeakyRelu) {
            prepareOperandScale(Code::Ifm2Scale, arithmetic.scaleB, arithmetic.roundingB);
        }
        if (isBinary) {
            prepareOperand(ifm2Registers, kernel.ifm2, kernel.ifm2Size(), !kernel.hasIfm2());
        }
        if (arithmetic.scalar) {
            set(Code::Scalar, field::scalarValue(*arithmetic.scalar));
        }
        set(Code::IfmBroadcast, kernel.hasIfm() ? broadcastValueOf(kernel.ifmBroadcast) : field::scalar(1));
        set(Code::Ifm2Broadcast, isBinary && !kernel.hasIfm2() ? field::scalar(1) : broadcastValueOf(kernel.broadcast));
    }

    void prepareResizeAxis(Code steps, Code inputSize, const program::ResizeAxis& axis, int blockSize)
    {
        const int blockStep = (blockSize - 1) * axis.step;
        set(steps, field::stepWhole(axis.step / axis.denominator) | field::stepRemainder(axis.step % axis.denominator) |
                       field::blockStepWhole(blockStep / axis.denominator) |
                       field::blockStepRemainder(blockStep % axis.denominator));
        set(steps + 1, field::resizeDenominator(axis.denominator));
        set(steps + 2, field::resizeOffset(axis.offset));
        set(inputSize, field::rows(axis.inputSize));
    }

    void prepareResize(const program::Kernel& kernel)
    {
        prepareResizeAxis(Code::ResizeY, Code::KernelHeight, kernel.window.resizeY, kernel.block.height);
        prepareResizeAxis(Code::ResizeX, Code::KernelWidth, kernel.window.resizeX, kernel.block.width);
        for (const Code code : {Code::PadTop, Code::PadLeft, Code::PadRight, Code::PadBottom, Code::Ifm2ZeroPoint}) {
            set(code, 0);
        }
    }

    void prepareWeights(const program::Kernel& kernel, const program::CoreRanges<program::mostRecordLists>& scales)
    {
        set(Code::WeightFormat,
            field::fastWeights(kernel.weightCoding.isFast) | field::sparseWeights(kernel.weightCoding.isSparse));
        if (kernel.arithmetic.kind == program::KernelKind::MatrixProduct) {
            prepareOperand(ifm2Registers, kernel.ifm2, kernel.ifm2Size(), false);
            return;
        }
        set(Code::WeightRegion, field::region(kernel.weights.region));
        for (int decoder = 0; decoder < m_spec.decoders; ++decoder) {
            const ByteRange stream = kernel.weights.cores[decoder];
            if (!stream.empty()) {
                setAddress(Code::WeightBase + 2 * decoder, stream.begin);
            }
            set(Code::WeightLength + 2 * decoder, field::weightBytes(stream.size()));
        }
        set(Code::ScaleRegion, field::region(scales.region));
        setAddress(Code::ScaleBase, scales.cores[0].begin);
        set(Code::ScaleLength, field::recordBytes(scales.cores[0].size()));
    }

    /// Scale records take only their rounding from OFM_SCALE.
    void prepareOutputScale(const program::Arithmetic& arithmetic)
    {
        const RegisterValue rounding = field::rounding(valueFor(roundingByValue, arithmetic.rounding));
        const bool keepsOld = !arithmetic.usesGlobalScale && !writesAll() && isWritten(Code::OfmScale) &&
                              (held(Code::OfmScale) & field::rounding.mask()) == rounding;
        if (!keepsOld) {
            set(Code::OfmScale, scaleValueOf(arithmetic.outputScale, arithmetic.roundingOffset) | rounding);
        }
    }

    void prepareOutput(const program::Kernel& kernel)
    {
        prepareOperand(ofmRegisters, kernel.ofm, kernel.ofmSize(), kernel.arithmetic.keepsSums,
                       field::globalScale(kernel.arithmetic.usesGlobalScale) |
                           field::reversal(static_cast<int>(kernel.reversal)) |
                           field::transposition(valueFor(orderByValue, kernel.outputOrder)));
        set(Code::OfmHeight, field::rows(kernel.size.height));
        set(Code::OfmWidth, field::columns(kernel.size.width));
        set(Code::OfmDepth, field::channels(kernel.size.depth));
        prepareOutputScale(kernel.arithmetic);

        const program::Activation& activation = kernel.arithmetic.activation;
        const int function = activation.function == program::ActivationFunction::Sigmoid
                                 ? field::sigmoidFunction
                                 : valueFor(tableFormatByValue, activation.tableFormat);
        set(Code::Activation,
            field::function(function) | field::tableNumber(kernel.tableSlot) | field::noClamp(!activation.clamps));
        for (const auto& [code, limit] :
             {std::pair(Code::ActivationMin, activation.minimum), {Code::ActivationMax, activation.maximum}}) {
            activation.clamps ? set(code, field::storedValue(limit)) : setOnce(code, field::storedValue(limit));
        }
    }

    void prepareBlocks(const program::Kernel& kernel)
    {
        set(Code::BlockHeight, field::blockRows(kernel.block.height));
        set(Code::BlockWidth, field::blockColumns(kernel.block.width));
        set(Code::BlockDepth, field::blockChannels(kernel.block.depth));
        set(Code::AccumulatorFormat, field::accumulators(kernel.arithmetic.wideAccumulators) |
                                         field::sumsStart(static_cast<int>(kernel.arithmetic.sumsStart)) |
                                         field::keepsSums(kernel.arithmetic.keepsSums) |
                                         field::microBlock(valueFor(microBlockByValue, kernel.microBlock)));
        set(Code::BlockDependency, field::blockDependency(kernel.blockDependency));
    }

    /// A kernel that keeps its sums has no output or scale records, but known streams give it those of this one.
    const program::Kernel& kernelFinishing(const program::Kernel& kernel)
    {
        const auto kernelOf = [](const program::Command& command) {
            return std::get_if<program::Kernel>(&command.action);
        };
        while (kernelOf(*m_next) == nullptr || kernelOf(*m_next) < &kernel || kernelOf(*m_next)->arithmetic.keepsSums) {
            ++m_next;
        }
        return *kernelOf(*m_next);
    }

    void prepare(const program::Kernel& kernel)
    {
        const program::KernelKind kind = kernel.arithmetic.kind;
        ensure(kernel.arithmetic.sumsStart != program::SumsStart::SecondInput, "no compiled kernel loads its sums");
        const program::Kernel& finishing = kernelFinishing(kernel);
        forgetAroundChain(kernel);
        prepareOperand(ifmRegisters, kernel.ifm, kernel.ifmSize(), !kernel.hasIfm());
        if (kernel.readsIfm() && !kernel.isChainLink()) {
            set(Code::IfmDepth, field::channels(kernel.ifmSize().depth));
        }
        set(Code::IfmUpscale, 0);
        if (program::isElementwise(kind)) {
            prepareElementwise(kernel);
        } else if (program::isResize(kind)) {
            prepareResize(kernel);
        } else {
            prepareWindow(kernel);
        }
        if (program::hasWeights(kind) || kind == program::KernelKind::MatrixProduct) {
            prepareWeights(kernel, finishing.scales);
        }
        prepareOutput(kernel);
        if (kernel.arithmetic.keepsSums) {
            prepareMap(ofmRegisters, finishing.ofm, finishing.ofmSize());
        }
        prepareBlocks(kernel);
    }

    void prepare(const program::Dma& dma)
    {
        if (dma.isLinear()) {
            prepareEnds(dma);
            setOnce(Code::DmaSize0, 1); // It is not used, but known streams write it.
            return;
        }
        ensure(dma.indices.side == program::DmaIndices::Side::Source, "a compiled DMA is linear, or it gathers");
        const bool hasPlanes = dma.planes.count > 1;
        prepareEnds(dma, field::dmaMode(hasPlanes ? 2 : 1) | field::indexed(1));
        set(Code::DmaSize0, field::count(dma.runs.count));
        set(Code::DmaSourceStride0, field::stride(dma.runs.sourceStride));
        set(Code::DmaDestinationStride0, field::stride(dma.runs.destinationStride));
        set(Code::DmaIndexRegion, field::region(dma.indices.region));
        setAddress(Code::DmaIndices, dma.indices.address);
        set(Code::DmaLargestIndex, field::largestIndex(dma.indices.largest));
        if (hasPlanes) {
            set(Code::DmaSize1, field::count(dma.planes.count));
            set(Code::DmaSourceStride1, field::stride(dma.planes.sourceStride));
            set(Code::DmaDestinationStride1, field::stride(dma.planes.destinationStride));
            set(Code::DmaIndexSkip, field::stride(dma.indices.planeStride - dma.indexRuns().length));
        }
    }

    void issue(const program::Kernel& kernel)
    {
        const KernelCommand command = commandOf(kernel.arithmetic.kind);
        append(command.code, command.parameter);
        forgetAroundChain(kernel);
    }

    void issue(const program::Wait& wait)
    {
        if (wait.queue == program::Wait::Queue::Dmas) {
            append(Code::DmaWait, field::unfinishedDmas(wait.unfinished));
        } else {
            append(Code::KernelWait, field::unfinishedKernels(wait.unfinished));
        }
    }

    const ChipSpec& m_spec;
    std::vector<program::Command>::const_iterator m_next; ///< At or before the next kernel that stores its sums.
};

} // namespace

void encode(program::Segment& segment, Accelerator accelerator, RegisterWrites writes)
{
    Encoder(segment, chipSpecOf(accelerator), writes).run();
}

} // namespace weir::npu::u85
