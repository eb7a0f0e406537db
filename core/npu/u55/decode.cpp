#include "npu/u55/decode.h"

#include "npu/payload.h"
#include "npu/u55/chip_spec.h"
#include "npu/u55/registers.h"

#include <algorithm>
#include <utility>

namespace weir::npu::u55 {

using namespace program;

namespace {

using Kind = StreamFault::Kind;

/// For each command, the bits that its fields cover, and whether one of them has values without a meaning.
struct CodeBits {
    RegisterValue mask = 0;
    bool hasChoices = false;
};

const std::array<CodeBits, codeCount> codeBits = [] {
    std::array<CodeBits, codeCount> all{};
    for (std::size_t i = 0; i < codeCount; ++i) {
        for (const Field* field : codeTable[i].fields) {
            if (field != nullptr) {
                all[i].mask |= field->mask();
                all[i].hasChoices |= !field->choices.empty();
            }
        }
    }
    return all;
}();

class Decoder {
public:
    explicit Decoder(Accelerator accelerator) : m_npu(chipSpecOf(accelerator)) {}

    DecodedStream run(std::span<const std::uint32_t> words)
    {
        if (words.size() > maximumStreamWords) {
            report(Kind::Format, "the stream is longer than 16 MiB");
            return std::move(m_result);
        }
        const int count = static_cast<int>(words.size());
        m_result.commands.reserve(words.size() / 16);
        while (m_word < count) {
            const std::optional<Code> code = codeOf(words[m_word]);
            const int length = code && specOf(*code).isLong() ? 2 : 1;
            if (!code || m_word + length > count) {
                report(Kind::Format, "{:#010x} is not a whole, known command", words[m_word]);
                return std::move(m_result);
            }
            execute(*code, checked(*code, valueAt(&words[m_word], *code)));
            if (code == Code::Stop) {
                if (m_word + 1 != count) {
                    report(Kind::Format, "words follow STOP, so the driver would report a failure");
                }
                return std::move(m_result);
            }
            m_word += length;
        }
        m_word = std::max(0, count - 1);
        report(Kind::Format, "the stream does not end in STOP");
        return std::move(m_result);
    }

private:
    template <typename... Args>
    void report(Kind kind, fmt::format_string<Args...> format, Args&&... args)
    {
        if (++m_faultCounts[static_cast<std::size_t>(kind)] <= 100) {
            m_result.faults.push_back({kind, m_word, fmt::format(format, std::forward<Args>(args)...)});
        }
    }

    /// The value, with whatever has no meaning reported and cleared.
    RegisterValue checked(Code code, RegisterValue value)
    {
        const CodeSpec& spec = specOf(code);
        const CodeBits& bits = codeBits[static_cast<std::size_t>(code)];
        if (spec.isExtended && !m_npu.hasExtendedRegisters) {
            report(Kind::FieldRange, "an Ethos-U55 has no {}", spec.name);
        }
        const bool isAddress = spec.fields[0] == &field::address || spec.fields[0] == &field::dmaBytes;
        const RegisterValue mask = isAddress && m_npu.addressBits == 32 ? UINT32_MAX : bits.mask;
        if ((value & ~mask) != 0) {
            report(Kind::FieldRange, "{} has bits set outside its fields: {:#x}", spec.name, value);
            value &= mask;
        }
        if (bits.hasChoices) {
            for (const Field* field : spec.fields) {
                if (field != nullptr && !field->choices.empty() && field->choice(field->read(value)).empty()) {
                    report(Kind::FieldRange, "{} has {} {}, which is not supported", spec.name, field->name,
                           field->read(value));
                    value &= ~field->mask();
                }
            }
        }
        return value;
    }

    void execute(Code code, RegisterValue value)
    {
        const auto kindFrom = [value](KernelKind first) {
            return static_cast<KernelKind>(static_cast<RegisterValue>(first) + value);
        };
        switch (code) {
        case Code::Stop: break;
        case Code::Irq:
        case Code::PmuMask: report(Kind::Untested, "the command {}", specOf(code).name); break;
        case Code::Conv: add(kernel(KernelKind::Convolution)); break;
        case Code::Depthwise: add(kernel(KernelKind::Depthwise)); break;
        case Code::Pool: add(kernel(kindFrom(KernelKind::MaxPool))); break;
        case Code::Elementwise: add(kernel(kindFrom(KernelKind::Mul))); break;
        case Code::DmaStart: add(dma()); break;
        case Code::DmaWait: add(Wait{Wait::Queue::Dmas, static_cast<int>(value)}); break;
        case Code::KernelWait: add(Wait{Wait::Queue::Kernels, static_cast<int>(value)}); break;
        default: m_held[static_cast<std::size_t>(code)] = value; m_isWritten[static_cast<std::size_t>(code)] = true;
        }
    }

    void add(const Action& action)
    {
        const int begin = m_result.commands.empty() ? 0 : m_result.commands.back().words.end;
        m_result.commands.push_back({action, {}, {begin, m_word + 1}});
    }

    RegisterValue held(Code code)
    {
        const auto index = static_cast<std::size_t>(code);
        if (!m_isWritten[index]) [[unlikely]] {
            reportUnwritten(code);
        }
        return m_held[index];
    }

    [[gnu::noinline]] void reportUnwritten(Code code)
    {
        m_isWritten[static_cast<std::size_t>(code)] = true;
        report(Kind::Format, "the operation needs {}, which the stream has not written", specOf(code).name);
    }

    [[gnu::always_inline]] int number(Code code, const Field& field)
    {
        return static_cast<int>(field.read(held(code)));
    }
    [[gnu::always_inline]] bool flag(Code code, const Field& field) { return number(code, field) != 0; }
    Bytes address(Code code) { return field::address.read(held(code)); }

    Bytes stride(Code code)
    {
        return m_npu.addressBits > 32 ? field::stride.read(held(code)) : static_cast<std::int32_t>(held(code));
    }

    Scale scale(Code code)
    {
        return {static_cast<std::uint32_t>(field::multiplier.read(held(code))), number(code, field::scaleShift)};
    }

    int storedValue(Code code, ElementType type)
    {
        const bool isUnsigned = type == ElementType::UInt8 || type == ElementType::UInt16;
        return number(code, isUnsigned ? field::count : field::storedValue);
    }

    FeatureMap format(int registers)
    {
        const Code precision = Code::IfmPrecision + registers;
        const int size = number(precision, registers == ofmRegisters ? field::outputBits : field::inputBits);
        const bool isSigned = flag(precision, field::isSigned);
        if (size == 2 && !isSigned) {
            report(Kind::Untested, "unsigned 32-bit elements");
        }
        FeatureMap map;
        map.type = size == 2 ? ElementType::Int32 : static_cast<ElementType>(2 * size + (isSigned ? 1 : 0));
        map.layout = static_cast<Layout>(number(precision, field::layout));
        map.zeroPoint = storedValue(Code::IfmZeroPoint + registers, map.type);
        return map;
    }

    FeatureMap featureMap(int registers, Extent box)
    {
        FeatureMap map = format(registers);
        map.region = number(Code::IfmRegion + registers, field::region);
        map.strideX = stride(Code::IfmStrideX + registers);
        map.strideY = stride(Code::IfmStrideY + registers);
        map.strideC = stride(Code::IfmStrideC + registers);

        const int height0 = number(Code::IfmHeight0 + registers, field::rows);
        const int height1 = number(Code::IfmHeight1 + registers, field::rows);
        if (height0 != height1) {
            report(Kind::Untested, "tiles of two different heights");
        }
        const int width0 = number(Code::IfmWidth0 + registers, field::columns);
        // Vela's legacy core counts the rows and columns that a stride passes over at the end of the IFM.
        const int slack = registers == ifmRegisters ? 2 : 0;
        m_hasLargeTile |= height0 > box.height + slack || width0 > box.width + slack;
        map.width0 = std::min(width0, std::max(1, box.width));
        const bool hasRight = map.width0 < box.width;
        map.height0 = std::min(height0, std::max(1, box.height));
        map.height1 = hasRight ? std::min(height1, std::max(1, box.height)) : map.height0;
        const std::array used = {true, hasRight, map.height0 < box.height, hasRight && map.height1 < box.height};
        for (int tile = 0; tile < 4; ++tile) {
            const Bytes base = address(Code::IfmBase0 + (registers + tile));
            map.bases[tile] = used[tile] ? base : 0;
        }
        return map;
    }

    WindowAxis axis(Code extent, const Field& stride, const Field& dilation, Code before, Code after)
    {
        WindowAxis axis{.stride = number(Code::KernelStride, stride),
                        .dilation = number(Code::KernelStride, dilation),
                        .padBefore = number(before, field::padBefore),
                        .padAfter = number(after, field::padAfter)};
        const int size = number(extent, field::rows);
        axis.taps = (size - 1) / axis.dilation + 1;
        if (axis.extent() != size) {
            report(Kind::FieldRange, "{} gives {}, which no dilated window has", specOf(extent).name, size);
        }
        return axis;
    }

    CoreRanges ranges(int registers)
    {
        CoreRanges ranges{.region = number(Code::WeightRegion + registers, field::region)};
        for (int core = 0; core < m_npu.cores; ++core) {
            const Bytes length = address(Code::WeightLength + (registers + 2 * core));
            if (core == 0 || length != 0) {
                const Bytes base = address(Code::WeightBase + (registers + 2 * core));
                ranges.cores[core] = {base, base + length};
            }
        }
        return ranges;
    }

    void readSecondInput(Kernel& kernel)
    {
        kernel.arithmetic.reversesOperands = flag(Code::Ifm2Broadcast, field::reversed);
        kernel.broadcast = {flag(Code::Ifm2Broadcast, field::broadcastRows),
                            flag(Code::Ifm2Broadcast, field::broadcastColumns),
                            flag(Code::Ifm2Broadcast, field::broadcastChannels)};
        if (flag(Code::Ifm2Broadcast, field::scalar)) {
            kernel.ifm2 = format(ifm2Registers);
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
            kernel.operandRounding = static_cast<Rounding>(number(Code::IfmPrecision, field::rounding));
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
        const auto index = static_cast<std::size_t>(Code::ParallelMode);
        if (m_npu.hasExtendedRegisters && (!m_isWritten[index] || field::cores.read(m_held[index]) != m_npu.cores)) {
            report(Kind::ParallelMode, "PARALLEL_MODE is not set to {}, as the {} needs", m_npu.cores - 1,
                   m_npu.shortName);
            m_isWritten[index] = true;
            m_held[index] = field::cores(m_npu.cores);
        }
    }

    Kernel kernel(KernelKind kind)
    {
        checkParallelMode();
        Kernel kernel;
        kernel.arithmetic.kind = kind;
        kernel.size = {number(Code::OfmHeight, field::rows), number(Code::OfmWidth, field::columns),
                       number(Code::OfmDepth, field::channels)};
        kernel.ifmDepth = number(Code::IfmDepth, field::channels);
        kernel.window.upscale = static_cast<Upscale>(number(Code::IfmUpscale, field::upscale));
        if (!isElementwise(kind)) {
            kernel.window.y = axis(Code::KernelHeight, field::strideY, field::dilationY, Code::PadTop, Code::PadBottom);
            kernel.window.x = axis(Code::KernelWidth, field::strideX, field::dilationX, Code::PadLeft, Code::PadRight);
            kernel.partKernelFirst = flag(Code::KernelStride, field::weightOrder);
        }
        kernel.ifm = featureMap(ifmRegisters, kernel.ifmSize());
        kernel.ofm = featureMap(ofmRegisters, kernel.size);
        if (isBinary(kind)) {
            readSecondInput(kernel);
        }
        if (hasWeights(kind)) {
            kernel.weights = ranges(weightRegisters);
            kernel.scales = ranges(scaleRegisters);
        }
        readScales(kernel);
        readActivation(kernel);
        readBlocks(kernel);
        if (std::exchange(m_hasLargeTile, false)) {
            m_result.faults.push_back({.kind = Kind::Untested, .word = m_word, .isLargeTile = true});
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
    std::array<RegisterValue, codeCount> m_held{};
    std::array<bool, codeCount> m_isWritten{};
    std::array<int, 4> m_faultCounts{};
    int m_word = 0;
    bool m_hasLargeTile = false; ///< In the kernel that is being read.
    DecodedStream m_result;
};

} // namespace

DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator)
{
    return Decoder(accelerator).run(words);
}

std::int64_t countCommands(std::span<const std::uint32_t> words)
{
    std::int64_t count = 0;
    for (std::size_t word = 0; word < words.size(); ++word) {
        if (const std::optional<Code> code = codeOf(words[word])) {
            count += isRegister(*code) ? 0 : 1;
            word += specOf(*code).isLong() ? 1 : 0;
        }
    }
    return count;
}

} // namespace weir::npu::u55
