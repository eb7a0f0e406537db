#include "verify/u55/unconfirmed.h"

#include "verify/common/tracked_memory.h"
#include "verify/rules/behaviours.h"
#include "verify/u55/chip.h"
#include "verify/u55/operands.h"

// Each setting of a command is looked up among the combinations that known streams have.

namespace weir::verify::u55 {
namespace {

namespace behaviour {

using namespace shared_behaviour;

constexpr UnconfirmedBehaviour int32Convolution{"int32-convolution-output",
                                                "A convolution of uint8 or int16 writes 32-bit values.", true};
constexpr UnconfirmedBehaviour signChange{"convolution-changes-sign",
                                          "A convolution reads int8 and writes uint8, or the reverse.", true};

constexpr UnconfirmedBehaviour wrappedIfm2{"wrapped-second-input",
                                           "A second input wraps around the end of a rolling buffer."};
constexpr UnconfirmedBehaviour staleStrideC{"stale-stride-c",
                                            "STRIDE_C of an NHWC feature map is not the size of an element."};
constexpr UnconfirmedBehaviour sideTiles{"side-tiles",
                                         "A feature map other than an NHCWB16 input is split into columns."};
constexpr UnconfirmedBehaviour stride{"untested-stride",
                                      "A stride is zero, is negative outside an NHWC output, or does not "
                                      "step from one NHCWB16 pixel to the next."};
constexpr UnconfirmedBehaviour types{"untested-types",
                                     "An operation has input and output types that no known stream gives it."};
constexpr UnconfirmedBehaviour truncation{"truncating-rounding", "A kernel rounds by truncation."};
constexpr UnconfirmedBehaviour upscaling{"untested-upscaling",
                                         "Upscaling is combined with an operation, padding or dilation "
                                         "that no known stream gives it."};
constexpr UnconfirmedBehaviour scale{"untested-scale",
                                     "A kernel has a scale, or a global scale bit, that no known stream gives "
                                     "its operation."};
constexpr UnconfirmedBehaviour operandScales{"untested-operand-scales",
                                             "The operands of an elementwise kernel are scaled in a "
                                             "way that no known stream has."};
constexpr UnconfirmedBehaviour zeroPoints{
    "untested-zero-points",
    "An average, sum, minimum, maximum or leaky ReLU has zero points that no known stream gives it."};
constexpr UnconfirmedBehaviour scalar{"untested-scalar",
                                      "The scalar register stands for a 32-bit or a broadcast input."};
constexpr UnconfirmedBehaviour clamp{"untested-clamp",
                                     "The clamp reaches outside the output's type, or narrows a table's input."};
constexpr UnconfirmedBehaviour table{"untested-table",
                                     "A table follows an operation, or has a type, that no known stream has."};
constexpr UnconfirmedBehaviour curve{"untested-curve",
                                     "The built-in tanh or sigmoid follows an operation, or has an output, "
                                     "that no known stream has."};
constexpr UnconfirmedBehaviour dma{"untested-dma", "A DMA reads SHRAM, is empty, or is not aligned to 16 bytes."};
constexpr UnconfirmedBehaviour partialDmaWait{"partial-dma-wait", "A DMA_WAIT lets the newest DMA run on."};

} // namespace behaviour

using Kind = program::KernelKind;
using Type = program::ElementType;

bool isPlainCopy(const program::Kernel& kernel)
{
    return kernel.arithmetic.kind == Kind::AveragePool && kernel.window.y.extent() == 1 &&
           kernel.window.x.extent() == 1;
}

void noteMap(const program::FeatureMap& map, Extent box, bool isOutput, bool isSecond, FindingsLog& log)
{
    const bool bricks = map.layout == program::Layout::Bricks;
    if (map.width0 < box.width) {
        if (isOutput || isSecond || !bricks) {
            log.use(behaviour::sideTiles);
        }
    } else if (map.height0 < box.height) {
        if (isSecond) {
            log.use(behaviour::wrappedIfm2);
        }
        if (!bricks) {
            log.use(behaviour::wrappedNhwc);
        }
    }
    // Vela moves int32 as narrower elements, and leaves the 4.
    if (!bricks && map.strideC != program::bytesOf(map.type) && map.strideC != program::bytesOf(Type::Int32)) {
        log.use(behaviour::staleStrideC);
    }
    const auto isOdd = [&](Bytes stride, bool isTaken) {
        return isTaken && (stride == 0 || (stride < 0 && (bricks || !isOutput)));
    };
    if (isOdd(map.strideY, box.height > 1) || isOdd(map.strideX, box.width > 1) ||
        (bricks && (isOdd(map.strideC, box.depth > program::brickDepth) ||
                    map.strideX != program::brickDepth * program::bytesOf(map.type)))) {
        log.use(behaviour::stride);
    }
}

/// The table of arithmetic.md, section 7.
bool areTypesConfirmed(const program::Kernel& kernel)
{
    constexpr int u8 = 1 << static_cast<int>(Type::UInt8);
    constexpr int i8 = 1 << static_cast<int>(Type::Int8);
    constexpr int i16 = 1 << static_cast<int>(Type::Int16);
    constexpr int i32 = 1 << static_cast<int>(Type::Int32);
    constexpr int all = u8 | i8 | i16 | i32;
    using Outputs = std::array<int, 5>; // For each input type.
    const auto outputsOf = [&]() -> Outputs {
        const int byTable = kernel.usesTable() ? all : 0;
        switch (kernel.arithmetic.kind) {
        case Kind::Convolution: return {u8, i8 | i16 | i32, 0, i8 | i16, 0};
        case Kind::Depthwise: return {u8 | i16 | i32, i8 | i16 | i32, 0, i16 | i32, 0};
        case Kind::AveragePool:
            return isPlainCopy(kernel) ? Outputs{u8 | i8, all, 0, i8 | i16, 0} : Outputs{u8, i8, 0, i16, 0};
        case Kind::MaxPool: return {u8, i8, 0, i16, 0};
        case Kind::Max: return {u8, i8, 0, i16, i32};
        case Kind::ReduceSum: return {0, i32, 0, i16 | i32, i8 | i32};
        case Kind::Mul: return {u8, i8 | i32, 0, i8 | i16 | i32, all};
        case Kind::Add: return {u8, i8, 0, i16 | i32, (i16 & byTable) | i32};
        case Kind::Sub: return {u8 | (i32 & byTable), i8 | (i32 & byTable), 0, i16 | i32, (i16 & byTable) | i32};
        case Kind::Min: return {u8, i8, 0, i16 | i32, i32};
        case Kind::LeakyRelu: return {0, 0, 0, i16, 0};
        case Kind::Abs: return {0, i8, 0, i16, 0};
        case Kind::Clz:
        case Kind::ShiftLeft: return {0, 0, 0, 0, i32};
        default: break; // SHR
        }
        return {0, 0, 0, 0, all};
    };
    return (outputsOf()[static_cast<std::size_t>(kernel.ifm.type)] >> static_cast<int>(kernel.ofm.type) & 1) != 0 &&
           (!program::isBinary(kernel.arithmetic.kind) || kernel.ifm2.type == kernel.ifm.type);
}

void noteTypes(const program::Kernel& kernel, FindingsLog& log)
{
    if (areTypesConfirmed(kernel)) {
        return;
    }
    const bool isConvolution = kernel.arithmetic.kind == Kind::Convolution && kernel.ifm.type != Type::UInt16;
    if (isConvolution && kernel.ofm.type == Type::Int32) {
        log.use(behaviour::int32Convolution);
    } else if (isConvolution && program::bytesOf(kernel.ifm.type) + program::bytesOf(kernel.ofm.type) == 2) {
        log.use(behaviour::signChange);
    } else {
        log.use(behaviour::types);
    }
}

void noteWindow(const program::Kernel& kernel, FindingsLog& log)
{
    const Kind kind = kernel.arithmetic.kind;
    const program::Window& window = kernel.window;
    if (window.upscale != program::Upscale::None) {
        const bool takesNearest = kind == Kind::AveragePool || (kind == Kind::Depthwise && !window.isPadded());
        if (!(window.upscale == program::Upscale::Nearest ? takesNearest : kind == Kind::Convolution) ||
            window.y.dilation * window.x.dilation > 1) {
            log.use(behaviour::upscaling);
        }
    }
    const auto isAllPadding = [](const program::WindowAxis& axis) {
        return std::max(axis.padBefore, axis.padAfter) >= axis.extent();
    };
    if (kind != Kind::Convolution && (isAllPadding(window.y) || isAllPadding(window.x))) {
        log.use(behaviour::emptyWindow);
    }
}

bool isScaleConfirmed(const program::Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const bool isUnit = arithmetic.outputScale == program::Scale{};
    switch (arithmetic.kind) {
    case Kind::Convolution:
    case Kind::Depthwise: return !arithmetic.usesGlobalScale;
    case Kind::MaxPool: return isUnit;
    case Kind::AveragePool: return kernel.window.isPadded() ? isUnit : arithmetic.usesGlobalScale;
    case Kind::ReduceSum:
    case Kind::LeakyRelu:
    case Kind::Abs: return arithmetic.usesGlobalScale;
    case Kind::Mul:
    case Kind::Add:
    case Kind::Sub: {
        const bool widens = kernel.ifm.type != Type::Int32 && kernel.ofm.type == Type::Int32 && !kernel.usesTable();
        return arithmetic.usesGlobalScale && (isUnit || !widens);
    }
    default: return !arithmetic.usesGlobalScale && isUnit;
    }
}

bool areOperandScalesConfirmed(const program::Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const bool usesFactors = arithmetic.operandScaling == program::OperandScaling::Factors;
    if (arithmetic.kind != Kind::Add && arithmetic.kind != Kind::Sub) {
        return usesFactors;
    }
    if (kernel.ifm.type == Type::Int32 || kernel.ofm.type == Type::Int32) {
        return usesFactors && arithmetic.scaleA == program::Scale{} && arithmetic.scaleB == program::Scale{};
    }
    return usesFactors ? arithmetic.scaleA == arithmetic.scaleB
                       : arithmetic.roundingA.mode != program::Rounding::Truncate;
}

bool areZeroPointsConfirmed(const program::Kernel& kernel)
{
    switch (kernel.arithmetic.kind) {
    case Kind::AveragePool: return !kernel.window.isPadded() || kernel.ifm.zeroPoint == kernel.ofm.zeroPoint;
    case Kind::ReduceSum: return kernel.ifm.zeroPoint == 0 || program::bytesOf(kernel.ifm.type) > 1;
    case Kind::LeakyRelu: return kernel.ifm.zeroPoint == 0 && kernel.ofm.zeroPoint == 0;
    case Kind::Min:
    case Kind::Max: return kernel.ifm.zeroPoint == kernel.ofm.zeroPoint || kernel.ofm.type == Type::Int32;
    default: return true;
    }
}

/// The second table of arithmetic.md, section 6.2.
bool isTableConfirmed(const program::Kernel& kernel)
{
    const Kind kind = kernel.arithmetic.kind;
    if (kernel.arithmetic.activation.clipsAsInt8 != (kernel.ofm.type == Type::Int32)) {
        return false;
    }
    switch (program::bytesOf(kernel.ofm.type)) {
    case 1:
        return program::hasWeights(kind) || isPlainCopy(kernel) || kind == Kind::Add || kind == Kind::MaxPool ||
               kind == Kind::Mul || (kind == Kind::AveragePool && kernel.window.isPadded());
    case 2:
        return isPlainCopy(kernel) || kind == Kind::MaxPool || kind == Kind::Add || kind == Kind::Sub ||
               ((kind == Kind::Convolution || kind == Kind::ReduceSum) && kernel.ifm.type == Type::Int16);
    default: return kind == Kind::Sub && program::bytesOf(kernel.ifm.type) == 1;
    }
}

void noteOutputStage(const program::Kernel& kernel, FindingsLog& log)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const Type clipType = activation.clipsAsInt8 ? Type::Int8 : kernel.ofm.type;
    if (clipType != Type::Int32) {
        const ValueRange range = valuesOfType(clipType);
        const bool narrows = activation.minimum > range.lowest || activation.maximum < range.highest;
        if (activation.minimum < range.lowest || activation.maximum > range.highest ||
            (narrows && kernel.usesTable())) {
            log.use(behaviour::clamp);
        }
    }
    if (kernel.usesTable() ? !isTableConfirmed(kernel) : activation.clipsAsInt8) {
        log.use(behaviour::table);
    }
    if (!kernel.usesTable() && activation.function != program::ActivationFunction::None &&
        (kernel.ofm.type != Type::Int16 || kernel.ofm.zeroPoint != 0 ||
         !(isPlainCopy(kernel) || kernel.arithmetic.kind == Kind::Add))) {
        log.use(behaviour::curve);
    }
}

} // namespace

void UnconfirmedSettings::note(const program::Kernel& kernel)
{
    const auto useIf = [this](bool isUsed, const UnconfirmedBehaviour& used) {
        if (isUsed) {
            m_log.use(used);
        }
    };
    noteMap(kernel.ifm, kernel.ifmSize(), false, false, m_log);
    if (kernel.readsIfm2()) {
        noteMap(kernel.ifm2, kernel.ifm2Size(), false, true, m_log);
    }
    noteMap(kernel.ofm, kernel.size, true, false, m_log);
    noteTypes(kernel, m_log);
    noteWindow(kernel, m_log);
    noteOutputStage(kernel, m_log);
    if (program::hasWeights(kernel.arithmetic.kind)) {
        m_copies.noteWeights(kernel, scaleRecordBytes - 1, m_log);
    }
    useIf(kernel.arithmetic.rounding == program::Rounding::Truncate, behaviour::truncation);
    useIf(!isScaleConfirmed(kernel), behaviour::scale);
    useIf(!areOperandScalesConfirmed(kernel), behaviour::operandScales);
    useIf(!areZeroPointsConfirmed(kernel), behaviour::zeroPoints);
    useIf(kernel.arithmetic.scalar && (kernel.ifm2.type == Type::Int32 || kernel.broadcast != program::Broadcast{}),
          behaviour::scalar);
}

void UnconfirmedSettings::note(const program::Dma& dma)
{
    const AddressSpace source = m_stream.spaceOf(dma.sourceRegion);
    const bool isAligned = (dma.source | dma.destination | dma.length) % alignment == 0;
    if (source == AddressSpace::Shram || dma.length == 0 ||
        (chipSpecOf(m_stream.accelerator).allowsUnalignedDma && !isAligned)) {
        m_log.use(behaviour::dma);
    }
    m_copies.follow(dma);
}

void UnconfirmedSettings::note(program::Wait wait)
{
    if (wait.queue == program::Wait::Queue::Dmas && wait.unfinished > 0) {
        m_log.use(behaviour::partialDmaWait);
    }
}

} // namespace weir::verify::u55
