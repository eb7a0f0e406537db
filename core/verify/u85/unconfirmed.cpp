#include "verify/u85/unconfirmed.h"

#include "verify/common/tracked_memory.h"
#include "verify/rules/block_dependency.h"
#include "verify/u85/behaviours.h"
#include "verify/u85/chip.h"
#include "verify/u85/weights.h"

// Each setting of a command is looked up among the combinations that known streams have.

namespace weir::verify::u85 {
namespace {

using Kind = program::KernelKind;
using Type = program::ElementType;

void useIf(bool isUsed, const UnconfirmedBehaviour& used, FindingsLog& log)
{
    if (isUsed) {
        log.use(used);
    }
}

bool isAmong(Kind kind, std::initializer_list<Kind> kinds)
{
    return std::ranges::find(kinds, kind) != kinds.end();
}

void noteMap(const program::Kernel& kernel, const program::FeatureMap& map, Extent box, FindingsLog& log)
{
    const bool bricks = map.layout == program::Layout::Bricks;
    const bool isOutput = &map == &kernel.ofm;
    if (!map.isInMemory()) {
        useIf(map.isChained() && !bricks, behaviour::layout, log);
        return;
    }
    const bool wraps = map.height0 < box.height;
    useIf(map.width0 < box.width || (wraps && isOutput && kernel.rearrangesOutput()), behaviour::tiles, log);
    useIf(wraps && !bricks, behaviour::wrappedNhwc, log);
    useIf(wraps && &map == &kernel.ifm2, behaviour::wrappedIfm2, log);
    useIf(wraps && kernel.isChainLink(), behaviour::wrappedLink, log);
    useIf(bricks && (map.type == Type::Int64 || (isOutput && kernel.reversal == program::Reversal::Channels)),
          behaviour::layout, log);
    const bool takesStrideY = std::max(map.height0, box.height - map.height0) > 1;
    const bool isOdd = (takesStrideY && map.strideY <= 0) || (box.width > 1 && map.strideX <= 0) ||
                       (bricks && ((box.depth > program::brickDepth && map.strideC <= 0) ||
                                   map.strideX != program::brickDepth * program::bytesOf(map.type)));
    useIf(isOdd, behaviour::stride, log);
    useIf(!isOdd && takesStrideY && box.width > 1 && map.strideX > map.strideY, behaviour::transposingStrides, log);
}

/// The table of docs/hardware/u85/arithmetic.md.
bool areTypesConfirmed(const program::Kernel& kernel)
{
    constexpr auto bit = [](Type type) { return 1 << static_cast<int>(type); };
    constexpr int u8 = bit(Type::UInt8);
    constexpr int i8 = bit(Type::Int8);
    constexpr int u16 = bit(Type::UInt16);
    constexpr int i16 = bit(Type::Int16);
    constexpr int i32 = bit(Type::Int32);
    constexpr int i64 = bit(Type::Int64);
    using Outputs = std::array<int, 6>; // For each input type.
    const Kind kind = kernel.arithmetic.kind;
    const auto outputsOf = [&]() -> Outputs {
        switch (kind) {
        case Kind::Convolution: return {u8, i8 | i16 | i32, 0, i8 | i16 | i64};
        case Kind::MatrixProduct: return {0, i8 | i32, 0, i16 | i64};
        case Kind::Depthwise: return {u8 | i32, i8 | i32, 0, i16 | i32};
        case Kind::AveragePool: return {u8, i8, 0, i16};
        case Kind::SumPool: return {u8 | i8 | i32, u8 | i8 | i16 | i32, 0, i8 | u16 | i16 | i32};
        case Kind::ReduceSum: return {0, i32, 0, i16 | i32, i8 | i32};
        case Kind::PassSums: return {0, 0, 0, 0, i8 | i16 | i32, i16 | i64};
        case Kind::ArgMaxX: return {i32, i32 | i64, 0, i32};
        case Kind::Mul: return {u8, i8 | i32, 0, i8 | i16 | i32, u8 | i8 | i16 | i32};
        case Kind::Add: return {u8, i8 | i16 | i32, i32, i8 | i16 | i32, i8 | i16 | i32};
        case Kind::Sub: return {u8, i8 | i16, 0, i16 | i32, i8 | i32};
        case Kind::MaxPool:
        case Kind::MinPool:
        case Kind::Min:
        case Kind::Max: return {u8, i8, 0, i16, i32};
        case Kind::LeakyRelu: return {0, 0, 0, i16};
        case Kind::ShiftRight: return {0, i8, 0, i16, u8 | i8 | i16 | i32};
        case Kind::Clz:
        case Kind::Div: return {0, 0, 0, 0, i32};
        default:
            return program::isResize(kind)       ? Outputs{u8, i8 | i32, 0, i16 | i64}
                   : program::isComparison(kind) ? Outputs{i8, i8, 0, i8, i8}
                                                 : Outputs{0, kind >= Kind::And ? i8 | i32 : i8, 0, i16, i32};
        }
    };
    const int outputs = outputsOf()[static_cast<std::size_t>((kind == Kind::PassSums ? kernel.ifm2 : kernel.ifm).type)];
    // A table's own types are judged with the table.
    return kernel.usesTable() || kernel.arithmetic.keepsSums ? outputs != 0 : (outputs & bit(kernel.ofm.type)) != 0;
}

void noteTypes(const program::Kernel& kernel, FindingsLog& log)
{
    const Kind kind = kernel.arithmetic.kind;
    const bool hasTwoOperands = program::isBinary(kind) || kind == Kind::MatrixProduct;
    if ((program::isElementwise(kind) && kernel.ofm.type == Type::Int64) ||
        (kind == Kind::ArgMaxX && program::bytesOf(kernel.ofm.type) < 4) ||
        (kind == Kind::MatrixProduct && kernel.ifm.type == Type::UInt8) ||
        (hasTwoOperands && kernel.ifm.type != kernel.ifm2.type)) {
        log.use(behaviour::types);
    } else if (isAmong(kind, {Kind::ArgMaxY, Kind::ResizeReplicate})) {
        log.use(behaviour::operation);
    } else if (!areTypesConfirmed(kernel)) {
        log.use(behaviour::inferredTypes);
    }
}

void noteAccumulators(const program::Kernel& kernel, FindingsLog& log)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const Kind kind = arithmetic.kind;
    const bool multiplies = program::hasWeights(kind) || kind == Kind::MatrixProduct;
    const bool is16Bit = program::bytesOf(kernel.ifm.type) == 2;
    const bool mayBeWide = multiplies ? is16Bit : isAmong(kind, {Kind::PassSums, Kind::ArgMaxX, Kind::ArgMaxY});
    const bool mayGoOn = multiplies || isAmong(kind, {Kind::PassSums, Kind::MaxPool, Kind::SumPool});
    const bool loads = arithmetic.sumsStart == program::SumsStart::SecondInput;
    useIf(multiplies && is16Bit && !arithmetic.wideAccumulators, behaviour::narrowAccumulators, log);
    useIf((arithmetic.keepsSums || arithmetic.sumsStart == program::SumsStart::Kept) &&
              kernel.window.y.taps * kernel.window.x.taps > 1,
          behaviour::keptWindowSums, log);
    useIf(loads && multiplies && blockCount(kernel) > 1, behaviour::loadedBlocks, log);
    useIf((arithmetic.wideAccumulators ? !mayBeWide : kernel.ofm.type == Type::Int64) ||
              (arithmetic.sumsStart != program::SumsStart::Reset && !mayGoOn),
          behaviour::accumulators, log);
}

void noteWindow(const program::Kernel& kernel, FindingsLog& log)
{
    const Kind kind = kernel.arithmetic.kind;
    const program::Window& window = kernel.window;
    const auto isAllPadding = [](const program::WindowAxis& axis) {
        return std::max(axis.padBefore, axis.padAfter) >= axis.extent();
    };
    const bool isPartial = kernel.arithmetic.keepsSums || kernel.arithmetic.sumsStart != program::SumsStart::Reset;
    useIf(window.upscale != program::Upscale::None, behaviour::upscaling, log);
    useIf(program::isPool(kind) && !isPartial && (isAllPadding(window.y) || isAllPadding(window.x)),
          behaviour::emptyWindow, log);
    useIf(program::hasWeights(kind) &&
              (window.y.extent() > 80 || window.x.extent() > 200 || window.y.extent() * window.x.extent() > 4096),
          behaviour::largeWindow, log);
    useIf(program::isResize(kind) && window.resizeX.inputSize > window.resizeX.inputsUnder({0, kernel.size.width}).end,
          behaviour::wideResize, log);
}

bool isScaleConfirmed(const program::Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const Kind kind = arithmetic.kind;
    const program::Scale scale = arithmetic.outputScale;
    if (arithmetic.keepsSums) {
        return true;
    }
    if (!arithmetic.usesGlobalScale) {
        return program::hasWeights(kind) || kind == Kind::SumPool || kind == Kind::PassSums;
    }
    if (program::hasWeights(kind) ||
        (program::accumulates(kind) && arithmetic.wideAccumulators && scale.multiplier >> 15 != 0)) {
        return false;
    }
    if (program::isResize(kind)) {
        return scale.multiplier == 1 && scale.shift >= 16;
    }
    if (kind == Kind::ArgMaxX || kind == Kind::ArgMaxY) {
        return scale == program::Scale{1, 16} && arithmetic.rounding == program::Rounding::Floor;
    }
    const bool isUnit = scale.shift < 31 && scale.multiplier == 1U << scale.shift;
    return isUnit || !(kind >= Kind::Clz || isAmong(kind, {Kind::MaxPool, Kind::MinPool, Kind::AveragePool}));
}

void noteOperandScale(const program::Kernel& kernel, program::Scale scale, program::OperandRounding rounding,
                      FindingsLog& log)
{
    const bool isIgnored =
        kernel.ifm.type == Type::Int32 || kernel.ifm.type == Type::UInt16 || kernel.arithmetic.kind == Kind::Mul;
    useIf(isIgnored && !(scale.shift < 31 && scale.multiplier == 1U << scale.shift), behaviour::operandScales, log);
    if (rounding.offset != 0 && rounding.offset != 15 && rounding.offset != 20) {
        log.use(rounding.offset == 7 || rounding.offset == 8 ? behaviour::inferredOffset : behaviour::rounding);
    }
}

void noteScales(const program::Kernel& kernel, FindingsLog& log)
{
    using enum program::Rounding;
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const program::Rounding mode = arithmetic.rounding;
    useIf(mode == DoubleAsymmetric || mode == Truncate || (mode == Symmetric && !program::isResize(arithmetic.kind)) ||
              arithmetic.roundingOffset != 0,
          behaviour::rounding, log);
    useIf(!isScaleConfirmed(kernel), behaviour::scale, log);
    if (program::isElementwise(arithmetic.kind)) {
        noteOperandScale(kernel, arithmetic.scaleA, arithmetic.roundingA, log);
        noteOperandScale(kernel, arithmetic.scaleB, arithmetic.roundingB, log);
    }
}

void noteZeroPoints(const program::Kernel& kernel, FindingsLog& log)
{
    const auto suitsInput = [&](const program::FeatureMap& map) {
        return map.zeroPoint == 0 ||
               (!program::isResize(kernel.arithmetic.kind) &&
                (program::bytesOf(map.type) == 1 ? valuesOfType(map.type).clamp(map.zeroPoint) == map.zeroPoint
                                                 : map.type == Type::UInt16 && map.zeroPoint == 32768));
    };
    const int output = kernel.ofm.zeroPoint;
    const bool suitsOutput = program::bytesOf(kernel.ofm.type) >= 4 && !kernel.usesTable() ? output == 0
                             : program::isUnsigned(kernel.ofm.type) ? output <= 255 || output == 32768
                                                                    : output >= -128 && output <= 127;
    useIf(!suitsInput(kernel.ifm) || !suitsInput(kernel.ifm2) || !(suitsOutput || kernel.arithmetic.keepsSums),
          behaviour::zeroPoints, log);
    useIf(kernel.arithmetic.kind == Kind::ReduceSum && kernel.ifm.zeroPoint != 0, behaviour::sumZeroPoint, log);
    useIf(program::isComparison(kernel.arithmetic.kind) && output != 0, behaviour::inferredOutputStage, log);
}

void noteTable(const program::Kernel& kernel, FindingsLog& log)
{
    using enum program::TableFormat;
    const Kind kind = kernel.arithmetic.kind;
    const auto note = [&](Type output, bool isKnownAfterIt) {
        if (kernel.ofm.type != output) {
            log.use(behaviour::table);
        } else if (!isKnownAfterIt) {
            log.use(behaviour::inferredOutputStage);
        }
    };
    const bool takesBytes = program::hasWeights(kind) || program::isResize(kind) ||
                            isAmong(kind, {Kind::SumPool, Kind::MaxPool, Kind::Add, Kind::Sub, Kind::Mul});
    switch (kernel.arithmetic.activation.tableFormat) {
    case Implied: return useIf(kernel.tableSlot != 0, behaviour::table, log);
    case UInt8: return note(Type::UInt8, takesBytes);
    case Int8: return note(Type::Int8, takesBytes);
    case Int8To16: return log.use(behaviour::table);
    case Int8To32: return note(Type::Int32, kind == Kind::Sub);
    case Int16:
        return note(Type::Int16,
                    isAmong(kind, {Kind::Convolution, Kind::SumPool, Kind::ReduceSum, Kind::Add, Kind::Sub}));
    case Int16To32: return note(Type::Int32, kind == Kind::SumPool);
    case Curve: return note(Type::Int16, kind == Kind::SumPool || kind == Kind::Add);
    }
}

void noteClamp(const program::Kernel& kernel, FindingsLog& log)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    if (!activation.clamps || activation.tableFormat == program::TableFormat::Curve || kernel.arithmetic.keepsSums) {
        return;
    }
    const Type type = clampedTypeOf(kernel);
    const ValueRange range = valuesOfType(type);
    const bool narrows = activation.minimum > range.lowest || activation.maximum < range.highest;
    useIf(program::bytesOf(type) >= 4 || activation.minimum < range.lowest || activation.maximum > range.highest ||
              (narrows && kernel.usesTable()),
          behaviour::clamp, log);
}

} // namespace

void UnconfirmedSettings::noteWeights(const program::Kernel& kernel)
{
    m_copies.noteWeights(kernel, recordShiftByte, m_log);
    useIf(needsRecords(kernel) && kernel.reversal == program::Reversal::Channels, behaviour::reversedRecords, m_log);
    if (const BlobView stream = m_copies.weightsOf(kernel).front(); !stream.empty()) {
        useIf(kernel.weightCoding.isFast && isRawWithEmptyTable(stream), behaviour::emptyFastTable, m_log);
    }
}

void UnconfirmedSettings::note(const program::Kernel& kernel)
{
    const Kind kind = kernel.arithmetic.kind;
    if (kernel.hasIfm()) {
        noteMap(kernel, kernel.ifm, kernel.ifmSize(), m_log);
    }
    if (kernel.hasIfm2()) {
        noteMap(kernel, kernel.ifm2, kernel.ifm2Size(), m_log);
    }
    noteMap(kernel, kernel.ofm, kernel.ofmSize(), m_log);
    noteTypes(kernel, m_log);
    noteWindow(kernel, m_log);
    noteScales(kernel, m_log);
    noteZeroPoints(kernel, m_log);
    noteTable(kernel, m_log);
    noteClamp(kernel, m_log);
    if (program::accumulates(kind)) {
        noteAccumulators(kernel, m_log);
        noteWeights(kernel);
    }
    useIf(kernel.isChainLink() && !isAmong(kind, {Kind::Add, Kind::Sub, Kind::Mul, Kind::Max, Kind::And, Kind::Or,
                                                  Kind::ShiftLeft, Kind::ShiftRight, Kind::Not}),
          behaviour::inferredLink, m_log);
}

void UnconfirmedSettings::note(const program::Dma& dma)
{
    const bool isAligned = (dma.source | dma.destination | dma.length) % alignment == 0;
    const Bytes leastStride = std::min(
        {dma.runs.sourceStride, dma.runs.destinationStride, dma.planes.sourceStride, dma.planes.destinationStride});
    useIf(dma.bytes() == 0 || leastStride < 0 || (!dma.isIndexed() && !(dma.isLinear() && isAligned)), behaviour::dma,
          m_log);
    m_copies.follow(dma);
}

void UnconfirmedSettings::note(program::Wait wait)
{
    useIf(wait.queue == program::Wait::Queue::Dmas && wait.unfinished > 1, behaviour::partialDmaWait, m_log);
}

} // namespace weir::verify::u85
