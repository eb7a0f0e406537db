// Where the sources offer a second reading, or one suggests itself, the device has that one. Where a behaviour can only
// work or not, the command does nothing, or the NPU faults or hangs.

#include "board/stand_in/other_readings.h"

#include "npu/kernel_behaviours.h"
#include "npu/touched_bytes.h"
#include "verify/families.h"

#include <algorithm>

namespace weir::test {
namespace {

using enum Behaviour;
using program::Kernel;

bool isPartOfRow(const program::WindowAxis& axis)
{
    return axis.taps % 2 == 1 && axis.stride == 1 && axis.padBefore != axis.padAfter;
}

/// The last value that a register was given before a word.
std::uint32_t addressHeld(std::span<const std::uint32_t> words, int before, std::uint32_t code)
{
    std::uint32_t held = 0;
    for (int word = 0; word < before; word += (words[word] & 0x4000) != 0 ? 2 : 1) {
        held = (words[word] & 0xFFFF) == code ? words[word + 1] : held;
    }
    return held;
}

/// Finds the commands that rely on what the checker does not name, by going through them in order.
class UnnamedUses {
public:
    UnnamedUses(std::span<const std::uint32_t> words, Accelerator accelerator)
        : m_words(words), m_capabilities(npu::capabilitiesOf(accelerator))
    {
    }

    bool reliesOn(Behaviour behaviour, const program::Command& command)
    {
        if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
            m_notWaitedFor.insert(m_notWaitedFor.begin(), *dma);
        } else if (const auto* wait = std::get_if<program::Wait>(&command.action)) {
            if (wait->queue == program::Wait::Queue::Dmas) {
                m_notWaitedFor.resize(std::min<std::size_t>(m_notWaitedFor.size(), wait->unfinished));
            } else {
                m_previous = nullptr;
            }
        } else if (const auto* kernel = std::get_if<Kernel>(&command.action)) {
            const bool relies = kernelReliesOn(behaviour, *kernel, command.ownWord());
            m_previous = kernel;
            return relies;
        }
        return false;
    }

private:
    [[nodiscard]] bool kernelReliesOn(Behaviour behaviour, const Kernel& kernel, int word) const
    {
        constexpr std::uint32_t inputBase2 = 0x4002;
        constexpr std::size_t queueDepth = 4;
        const program::Arithmetic& arithmetic = kernel.arithmetic;
        const bool isU85 = m_capabilities.hasSymmetricOperands;
        switch (behaviour) {
        case OutputOverInput:
            // The U85 has a name of its own for one case.
            return m_previous != nullptr && kernel.blockDependency > 0 &&
                   !(isU85 && program::isElementwise(arithmetic.kind) &&
                     program::accumulates(m_previous->arithmetic.kind)) &&
                   npu::TouchedBytes(kernel.ofm, kernel.ofmSize()).meetsInputsOf(*m_previous);
        case StaleRegisters:
            return kernel.readsIfm() && kernel.ifm.height0 >= kernel.ifmSize().height &&
                   addressHeld(m_words, word, inputBase2) != 0;
        case DmaQueueDepth:
            return m_notWaitedFor.size() > queueDepth &&
                   std::any_of(m_notWaitedFor.begin() + queueDepth, m_notWaitedFor.end(), [&](const program::Dma& dma) {
                       return kernel.readsIfm() && npu::TouchedBytes(kernel.ifm, kernel.ifmSize())
                                                       .overlaps(dma.destinationRegion, dma.destinationRuns().hull());
                   });
        case StripedChain: return kernel.ofm.isChained() && isPartOfRow(kernel.window.y);
        case ScalarZeroPoint:
            return arithmetic.scalar && (arithmetic.scalarIsFirst ? kernel.ifm : kernel.ifm2).zeroPoint != 0;
        default: return npu::unnamedBehaviourOf(arithmetic, kernel.window, 0, m_capabilities) == behaviour;
        }
    }

    std::span<const std::uint32_t> m_words;
    const npu::Capabilities& m_capabilities;
    std::vector<program::Dma> m_notWaitedFor; ///< The newest first.
    const Kernel* m_previous = nullptr;
};

/// The own words of the commands that rely on it.
std::set<int> usesOf(Behaviour behaviour, std::span<const std::uint32_t> words, const verify::CommandStream& stream,
                     const verify::RegionMemories& memories)
{
    static const Behaviours shownByData = {AccumulatorHeadroom, ShiftOutOfRange,  TableOutOfRange, IndexOutOfRange,
                                           UndefinedDivision,   ValueBeyondInt32, UnspecifiedFlag};
    std::set<int> uses;
    verify::FindingsLog log;
    log.listen([&](Behaviour used, int word) {
        if (used == behaviour) {
            uses.insert(word);
        }
    });
    const verify::NpuJudge& judge = verify::judgeOf(stream.accelerator);
    if (judge.checkStreams({&stream, 1}, log, {}) && shownByData.contains(behaviour)) {
        verify::RegionMemories scratch = memories;
        judge.makeSimulator()->run(stream, scratch, log, {}, [](double) {}, {});
    }
    UnnamedUses unnamed(words, stream.accelerator);
    for (const program::Command& command : stream.commands) {
        if (unnamed.reliesOn(behaviour, command)) {
            uses.insert(command.ownWord());
        }
    }
    return uses;
}

/// Returns false if the behaviour has no other reading of where data lie.
bool misplace(Behaviour behaviour, Kernel& kernel)
{
    constexpr int beyondAny = 1 << 16;
    for (program::FeatureMap* map : {&kernel.ifm, &kernel.ifm2, &kernel.ofm}) {
        const bool ignoresLowerTile = (behaviour == WrappedNhwc && map->layout == program::Layout::Nhwc) ||
                                      (behaviour == WrappedSecondInput && map == &kernel.ifm2) ||
                                      behaviour == WrappedInChain;
        map->height0 = ignoresLowerTile ? beyondAny : map->height0;
        if (behaviour == TransposingStrides && map->strideX > map->strideY) {
            std::swap(map->strideX, map->strideY);
        }
    }
    switch (behaviour) {
    case SideTiles:
    case UntestedTiles: kernel.ofm.width0 = beyondAny; return true;
    case UntestedStride: kernel.ifm.strideY = kernel.ifm.strideX * kernel.size.width; return true;
    case StaleStrideC: kernel.ifm.layout = program::Layout::Bricks; return true;
    case UntestedRegisterValue: kernel.ifm.height0 = 1; return true;
    case MatrixLayout: kernel.ifm2.strideX = program::bytesOf(kernel.ifm2.type); return true;
    case UntestedLayout:
    case ReversedScaleRecords: kernel.reversal = program::Reversal::None; return true;
    case UntestedUpscaling: kernel.window.upscale = program::Upscale::Zeros; return true;
    default:
        return behaviour == WrappedNhwc || behaviour == WrappedSecondInput || behaviour == WrappedInChain ||
               behaviour == TransposingStrides;
    }
}

/// Returns false if the behaviour has no other reading of the arithmetic.
bool miscompute(Behaviour behaviour, Kernel& kernel)
{
    program::Arithmetic& arithmetic = kernel.arithmetic;
    program::Activation& activation = arithmetic.activation;
    switch (behaviour) {
    case AverageLastBit:
        // No sum is negative then, so every half rounds up.
        kernel.ifm.zeroPoint = kernel.ofm.zeroPoint = static_cast<int>(verify::valuesOfType(kernel.ifm.type).lowest);
        break;
    case TanhLastBit:
    case SigmoidLastBit: ++kernel.ifm.zeroPoint; break;
    case Int16DoubleRounding:
    case TruncatingRounding:
    case UntestedRounding: arithmetic.rounding = program::Rounding::Natural; break;
    case InferredRoundingOffset: arithmetic.roundingA.offset = arithmetic.roundingB.offset = 0; break;
    case Int16NarrowAccumulators: arithmetic.wideAccumulators = true; break;
    case Int32ConvolutionOutput: kernel.ofm.type = program::ElementType::Int16; break;
    case ConvolutionChangesSign: kernel.ifm.type = kernel.ofm.type; break;
    case UntestedTypes: kernel.ifm2.type = kernel.ifm.type; break;
    case ScalarZeroPoint: (arithmetic.scalarIsFirst ? kernel.ifm : kernel.ifm2).zeroPoint = 0; break;
    case ReduceSumZeroPoint:
    case UntestedZeroPoints: kernel.ifm.zeroPoint = 0; break;
    case UntestedScalar: arithmetic.scalar = *arithmetic.scalar & 0xFFFF; break;
    case UntestedScale: arithmetic.outputScale = {}; break;
    case KeptSumsOfWindows:
    case SumsLoadedInBlocks: arithmetic.sumsStart = program::SumsStart::Reset; break;
    case ValueBeyondInt32: arithmetic.outputScale.shift += 33; break;
    case UntestedOperandScales:
        arithmetic.scaleB = arithmetic.scaleA;
        arithmetic.outputScale.multiplier *= arithmetic.kind == program::KernelKind::Mul ? 3 : 1;
        break;
    case UntestedClamp:
        activation.minimum = INT8_MIN;
        activation.maximum = INT8_MAX;
        break;
    case InferredOutputStage:
    case ChainWithTables:
    case UntestedTable:
    case UntestedCurve:
        kernel.ofm.zeroPoint = program::isComparison(arithmetic.kind) ? 0 : kernel.ofm.zeroPoint;
        activation.function = program::ActivationFunction::None;
        activation.tableFormat = program::TableFormat::Implied;
        break;
    default: return false;
    }
    return true;
}

void misreadCommand(Behaviour behaviour, std::vector<program::Command>& commands, std::size_t index)
{
    program::Action& action = commands[index].action;
    auto* kernel = std::get_if<Kernel>(&action);
    if (behaviour == OutputOverInput || behaviour == ElementwiseOverwritesInput) {
        // The race is lost: it writes before the kernel ahead of it has read.
        std::size_t previous = index - 1;
        while (!std::holds_alternative<Kernel>(commands[previous].action)) {
            --previous;
        }
        std::swap(action, commands[previous].action);
    } else if (auto* dma = std::get_if<program::Dma>(&action); dma != nullptr && behaviour == IndexOutOfRange) {
        dma->indices.largest = 9;
    } else if (dma != nullptr) {
        dma->length = std::max(dma->length, alignment);
    } else if (auto* branch = std::get_if<program::Branch>(&action)) {
        branch->isConditional = false;
    } else if (kernel == nullptr || !(misplace(behaviour, *kernel) || miscompute(behaviour, *kernel))) {
        action = program::Nop{};
    }
}

} // namespace

StreamEnd misread(Behaviour behaviour, std::span<const std::uint32_t> words, verify::CommandStream& stream,
                  const verify::RegionMemories& memories)
{
    static const Behaviours hanging = {LargeUnaryBlock, SpareAccumulatorBanks, SingleBufferedConvolution, InferredLink};
    static const Behaviours faulting = {WeightNarrowRaw, PartialDmaWait, UntestedAccumulators, UntestedResize};
    const std::set<int> uses = usesOf(behaviour, words, stream, memories);
    if (!uses.empty() && (hanging.contains(behaviour) || faulting.contains(behaviour))) {
        return hanging.contains(behaviour) ? StreamEnd::Hangs : StreamEnd::Faults;
    }
    for (std::size_t index = 0; index < stream.commands.size(); ++index) {
        if (uses.contains(stream.commands[index].ownWord())) {
            misreadCommand(behaviour, stream.commands, index);
        }
    }
    return StreamEnd::Finishes;
}

} // namespace weir::test
