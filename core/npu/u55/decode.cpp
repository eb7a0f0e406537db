#include "npu/u55/decode.h"

#include "npu/stream_decoder.h"
#include "npu/u55/chip_spec.h"
#include "npu/u55/registers.h"

#include <utility>

namespace weir::npu::u55 {

using namespace program;

namespace {

class Decoder : public StreamDecoder<Decoder, Registers> {
public:
    explicit Decoder(Accelerator accelerator) : m_npu(chipSpecOf(accelerator)) {}

    RegisterValue bitsInUse(Code code, RegisterValue covered)
    {
        const CodeSpec& spec = specOf(code);
        if (spec.isExtended && !m_npu.hasExtendedRegisters) {
            report(Kind::FieldRange, "an Ethos-U55 has no {}", spec.name);
        }
        const bool isAddress = spec.fields[0] == &field::address || spec.fields[0] == &field::dmaBytes;
        return isAddress && m_npu.addressBits == 32 ? UINT32_MAX : covered;
    }

    void execute(Code code, RegisterValue value)
    {
        const auto kindFrom = [value](KernelKind first) {
            return static_cast<KernelKind>(static_cast<RegisterValue>(first) + value);
        };
        switch (code) {
        case Code::Irq:
        case Code::PmuMask: report(Kind::Untested, "the command {}", specOf(code).name); break;
        case Code::Conv: add(kernel(KernelKind::Convolution)); break;
        case Code::Depthwise: add(kernel(KernelKind::Depthwise)); break;
        case Code::Pool: add(kernel(kindFrom(KernelKind::MaxPool))); break;
        case Code::Elementwise: add(kernel(kindFrom(KernelKind::Mul))); break;
        case Code::DmaStart: add(dma()); break;
        case Code::DmaWait: add(Wait{Wait::Queue::Dmas, static_cast<int>(value)}); break;
        case Code::KernelWait: add(Wait{Wait::Queue::Kernels, static_cast<int>(value)}); break;
        default: break;
        }
    }

private:
    Bytes stride(Code code)
    {
        return m_npu.addressBits > 32 ? field::stride.read(held(code)) : static_cast<std::int32_t>(held(code));
    }

    Scale scale(Code code)
    {
        return {static_cast<std::uint32_t>(field::multiplier.read(held(code))), number(code, field::scaleShift)};
    }

    FeatureMap featureMap(int registers, Extent box)
    {
        FeatureMap map = format(registers, registers == ofmRegisters ? field::outputBits : field::inputBits);
        map.region = number(Code::IfmRegion + registers, field::region);
        map.strideX = stride(Code::IfmStrideX + registers);
        map.strideY = stride(Code::IfmStrideY + registers);
        map.strideC = stride(Code::IfmStrideC + registers);
        const Extent tile = readTiles(map, registers, box);
        // Vela's legacy core counts the rows and columns that a stride passes over at the end of the IFM.
        const int slack = registers == ifmRegisters ? 2 : 0;
        m_hasLargeTile |= tile.height > box.height + slack || tile.width > box.width + slack;
        return map;
    }

    template <std::size_t Count>
    void readRanges(CoreRanges<Count>& ranges, int registers)
    {
        ranges.region = number(Code::WeightRegion + registers, field::region);
        for (int core = 0; core < m_npu.cores; ++core) {
            ranges.cores[core] = byteRange(Code::WeightBase + (registers + 2 * core), core == 0);
        }
    }

    void readSecondInput(Kernel& kernel)
    {
        kernel.arithmetic.reversesOperands = flag(Code::Ifm2Broadcast, field::reversed);
        kernel.broadcast = broadcast(Code::Ifm2Broadcast);
        if (flag(Code::Ifm2Broadcast, field::scalar)) {
            kernel.ifm2 = format(ifm2Registers, field::inputBits);
            kernel.arithmetic.scalar = storedValue(Code::Ifm2Scalar, kernel.ifm2.type);
        } else {
            kernel.ifm2 = featureMap(ifm2Registers, kernel.ifm2Size());
            kernel.shram.secondInputStart = number(Code::Ifm2BanksStart, field::bank);
        }
    }

    void readScales(Kernel& kernel)
    {
        Arithmetic& arithmetic = kernel.arithmetic;
        arithmetic.rounding = static_cast<Rounding>(number(Code::OfmPrecision, field::rounding));
        arithmetic.usesGlobalScale = flag(Code::OfmPrecision, field::globalScale);
        if (arithmetic.usesGlobalScale || isElementwise(arithmetic.kind)) {
            arithmetic.outputScale = scale(Code::OfmScale);
        }
        arithmetic.operandScaling = static_cast<OperandScaling>(number(Code::IfmPrecision, field::operandScaling));
        if (arithmetic.kind == KernelKind::Add || arithmetic.kind == KernelKind::Sub) {
            arithmetic.scaleA = scale(Code::OpaScale);
            const Scale factor = scale(Code::OpbScale);
            if (arithmetic.operandScaling == OperandScaling::Factors) {
                arithmetic.scaleB = factor;
            }
        }
        if (arithmetic.operandScaling != OperandScaling::Factors) {
            arithmetic.roundingA.mode = static_cast<Rounding>(number(Code::IfmPrecision, field::rounding));
        }
    }

    void readActivation(Kernel& kernel)
    {
        Activation& activation = kernel.arithmetic.activation;
        const int function = number(Code::Activation, field::function);
        if (function >= field::firstTableFunction) {
            activation.function = ActivationFunction::Table;
            kernel.tableSlot = function - field::firstTableFunction;
        } else if (function != 0) {
            activation.function =
                function == field::tanhFunction ? ActivationFunction::Tanh : ActivationFunction::Sigmoid;
        }
        const int clipType = number(Code::Activation, field::clipType);
        activation.clipsAsInt8 = clipType == field::int8Clip;
        if (clipType != 0 && !activation.clipsAsInt8) {
            report(Kind::Untested, "the clip type {}", field::clipType.choice(clipType));
        }
        activation.minimum = storedValue(Code::ActivationMin, kernel.ofm.type);
        activation.maximum = storedValue(Code::ActivationMax, kernel.ofm.type);
    }

    void readBlocks(Kernel& kernel)
    {
        kernel.block = {number(Code::BlockHeight, field::blockRows), number(Code::BlockWidth, field::blockColumns),
                        number(Code::BlockDepth, field::blockChannels)};
        kernel.shram.inputEnd = number(Code::IfmBanksEnd, field::bank);
        kernel.shram.accumulatorStart = number(Code::AccumulatorStart, field::bank);
        kernel.arithmetic.wideAccumulators = flag(Code::AccumulatorFormat, field::accumulators);
        kernel.blockDependency = number(Code::BlockDependency, field::blockDependency);
    }

    void checkParallelMode()
    {
        if (m_npu.hasExtendedRegisters &&
            (!isWritten(Code::ParallelMode) || number(Code::ParallelMode, field::cores) != m_npu.cores)) {
            report(Kind::ParallelMode, "PARALLEL_MODE is not set to {}, as the {} needs", m_npu.cores - 1,
                   m_npu.shortName);
            hold(Code::ParallelMode, field::cores(m_npu.cores));
        }
    }

    Kernel kernel(KernelKind kind)
    {
        checkParallelMode();
        Kernel kernel;
        kernel.arithmetic.kind = kind;
        kernel.size = outputSize();
        kernel.ifmDepth = number(Code::IfmDepth, field::channels);
        kernel.window.upscale = static_cast<Upscale>(number(Code::IfmUpscale, field::upscale));
        if (!isElementwise(kind)) {
            readWindow(kernel);
        }
        kernel.ifm = featureMap(ifmRegisters, kernel.ifmSize());
        kernel.ofm = featureMap(ofmRegisters, kernel.size);
        if (isBinary(kind)) {
            readSecondInput(kernel);
        }
        if (hasWeights(kind)) {
            readRanges(kernel.weights, weightRegisters);
            readRanges(kernel.scales, scaleRegisters);
        }
        readScales(kernel);
        readActivation(kernel);
        readBlocks(kernel);
        if (std::exchange(m_hasLargeTile, false)) {
            reportLargeTile();
        }
        return kernel;
    }

    Dma dma()
    {
        return {static_cast<int>(held(Code::DmaSourceRegion)), address(Code::DmaSource),
                static_cast<int>(held(Code::DmaDestinationRegion)), address(Code::DmaDestination),
                address(Code::DmaLength)};
    }

    const ChipSpec& m_npu;
    bool m_hasLargeTile = false; ///< In the kernel that is being read.
};

} // namespace

DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator,
                           const program::CommandVisitor& visit)
{
    return Decoder(accelerator).run(words, visit);
}

} // namespace weir::npu::u55
