#pragma once

#include "base/geometry.h"
#include "base/units.h"
#include "program/arithmetic.h"
#include "program/axis_order.h"

#include <array>
#include <variant>

/// The operations of a command stream, each with the register values that it uses (docs/hardware/commands.md).
namespace weir::program {

inline constexpr int constantsRegion = 0;
inline constexpr int arenaRegion = 1;
inline constexpr int cacheRegion = 2;
inline constexpr int shramRegion = 0x103; ///< The NPU's own memory, into which tables are loaded.

/// Where a feature map is that is in no memory. Chaining buffer n is `chainRegion + n`.
inline constexpr int chainRegion = 0x200;
inline constexpr int noRegion = 0x400;

inline constexpr int brickDepth = 16;

enum class Layout : std::uint8_t { Nhwc, Bricks };

struct FeatureMap {
    std::array<Bytes, 4> bases{};
    int region = arenaRegion;
    int width0 = 1;
    int height0 = 1;
    int height1 = 1;
    Bytes strideY = 0;
    Bytes strideX = 0;
    Bytes strideC = 0;
    ElementType type = ElementType::Int8;
    Layout layout = Layout::Nhwc;
    int zeroPoint = 0;

    /// Otherwise only its type and zero point count.
    [[nodiscard]] constexpr bool isInMemory() const { return region < chainRegion; }

    /// It passes from one kernel to the next without memory, and the two run as one.
    [[nodiscard]] constexpr bool isChained() const { return region >= chainRegion && region < noRegion; }

    /// Makes it one tile, for a box of up to `side` rows and columns. The encoder cuts a tile down to its box.
    constexpr void placeAt(Bytes address, int side)
    {
        bases[0] = address;
        width0 = height0 = height1 = side;
    }

    /// After this many rows it goes on at another address, as in a rolling buffer.
    constexpr void wrapAfter(int rows, Bytes address)
    {
        height0 = height1 = rows;
        bases[2] = address;
    }

    [[nodiscard]] constexpr Bytes addressOf(int y, int x, int c) const
    {
        const bool right = x >= width0;
        const int height = right ? height1 : height0;
        const bool lower = y >= height;
        const Bytes row = bases[(right ? 1 : 0) + (lower ? 2 : 0)] + (lower ? y - height : y) * strideY;
        const Bytes column = right ? x - width0 : x;
        if (layout == Layout::Nhwc) {
            return row + column * strideX + Bytes{c} * bytesOf(type);
        }
        return row + c / brickDepth * strideC + (column * brickDepth + c % brickDepth) * bytesOf(type);
    }

    friend constexpr bool operator==(const FeatureMap&, const FeatureMap&) = default;
};

/// The axes on which an operand has size 1.
struct Broadcast {
    bool rows = false;
    bool columns = false;
    bool channels = false;

    [[nodiscard]] constexpr Extent of(Extent size) const
    {
        return {rows ? 1 : size.height, columns ? 1 : size.width, channels ? 1 : size.depth};
    }

    friend constexpr auto operator<=>(const Broadcast&, const Broadcast&) = default;
};

/// Some bytes for each core, or for each weight decoder. An unused one's are empty.
template <std::size_t Count>
struct CoreRanges {
    int region = constantsRegion;
    std::array<ByteRange, Count> cores{};

    [[nodiscard]] constexpr Bytes bytes() const
    {
        Bytes sum = 0;
        for (const ByteRange range : cores) {
            sum += range.size();
        }
        return sum;
    }

    friend constexpr bool operator==(const CoreRanges&, const CoreRanges&) = default;
};

inline constexpr std::size_t mostWeightStreams = 4;
inline constexpr std::size_t mostRecordLists = 2;

/// Without either, weights are in the standard compressed format.
struct WeightCoding {
    bool isFast = false;   ///< Fields of a fixed width, in one stream.
    bool isSparse = false; ///< Two of every four are zero, and the MACs skip those.

    friend constexpr auto operator<=>(const WeightCoding&, const WeightCoding&) = default;
};

/// The pixels that the MAC array works on at once. Both are 0 where an NPU has no choice.
struct MicroBlockShape {
    std::uint8_t height = 0;
    std::uint8_t width = 0;

    friend constexpr auto operator<=>(const MicroBlockShape&, const MicroBlockShape&) = default;
};

/// Bank numbers.
struct ShramLayout {
    int inputEnd = 0;
    int secondInputStart = 0;
    int accumulatorStart = 0;

    friend constexpr bool operator==(const ShramLayout&, const ShramLayout&) = default;
};

/// A chain is consecutive kernels, each of which but the last has a chained OFM that the next one reads. Only waits for
/// DMAs may stand between them. The first is its head, and the others are its links.
struct Kernel {
    Arithmetic arithmetic;
    Window window; ///< 1x1 for an elementwise kernel, whatever the registers hold.
    Extent size;   ///< Of the OFM, as it is computed.
    int ifmDepth = 1;
    FeatureMap ifm;
    FeatureMap ifm2;     ///< An operand, the weights of a matrix product, or what the sums start from.
    FeatureMap ofm;      ///< It describes the result as it is stored.
    Broadcast broadcast; ///< Of IFM2.
    Broadcast ifmBroadcast;
    AxisOrder outputOrder = AxisOrder::Hwc;
    Reversal reversal = Reversal::None;
    CoreRanges<mostWeightStreams> weights;
    CoreRanges<mostRecordLists> scales; ///< Empty unless it reads scale records.
    bool partKernelFirst = false;
    WeightCoding weightCoding;
    MicroBlockShape microBlock;
    int tableSlot = 0;
    Extent block;
    ShramLayout shram;
    int blockDependency = 0;

    /// Whether it takes a feature map there, from memory or from a chain.
    [[nodiscard]] constexpr bool hasIfm() const
    {
        return arithmetic.kind != KernelKind::PassSums && !arithmetic.scalarIsFirst;
    }
    [[nodiscard]] constexpr bool hasIfm2() const
    {
        return isBinary(arithmetic.kind)
                   ? !arithmetic.scalar || arithmetic.scalarIsFirst
                   : arithmetic.kind == KernelKind::MatrixProduct || arithmetic.sumsStart == SumsStart::SecondInput;
    }

    /// Whether it takes one from memory.
    [[nodiscard]] constexpr bool readsIfm() const { return hasIfm() && ifm.isInMemory(); }
    [[nodiscard]] constexpr bool readsIfm2() const { return hasIfm2() && ifm2.isInMemory(); }

    [[nodiscard]] constexpr bool isChainLink() const { return ifm.isChained() || ifm2.isChained(); }
    [[nodiscard]] constexpr bool isInChain() const { return isChainLink() || ofm.isChained(); }

    [[nodiscard]] constexpr bool rearrangesOutput() const
    {
        return outputOrder != AxisOrder::Hwc || reversal != Reversal::None;
    }

    [[nodiscard]] constexpr bool usesTable() const
    {
        return arithmetic.activation.function == ActivationFunction::Table ||
               arithmetic.activation.tableFormat == TableFormat::Curve;
    }

    /// The rows, columns and channels that are read.
    [[nodiscard]] constexpr Extent ifmSize() const
    {
        if (isResize(arithmetic.kind)) {
            return {window.resizeY.inputSize, window.resizeX.inputSize, ifmDepth};
        }
        const int factor = window.upscale == Upscale::None ? 1 : 2;
        return ifmBroadcast.of({ceilDiv(window.y.inputSize(size.height), factor),
                                ceilDiv(window.x.inputSize(size.width), factor), ifmDepth});
    }

    [[nodiscard]] constexpr Extent ifm2Size() const
    {
        return arithmetic.kind == KernelKind::MatrixProduct ? Extent{1, size.depth, ifmDepth} : broadcast.of(size);
    }

    /// As it is stored.
    [[nodiscard]] constexpr Extent ofmSize() const { return storedSize(size, outputOrder); }

    /// Calls `visit(region, bytes)` for each weight stream, and then for each list of scale records.
    template <typename Visit>
    constexpr void forEachWeightRange(const Visit& visit) const
    {
        const auto visitAll = [&](const auto& ranges) {
            for (const ByteRange bytes : ranges.cores) {
                if (!bytes.empty()) {
                    visit(ranges.region, bytes);
                }
            }
        };
        visitAll(weights);
        visitAll(scales);
    }

    friend constexpr bool operator==(const Kernel&, const Kernel&) = default;
};

/// A DMA repeats its run of bytes along two of these.
struct DmaAxis {
    int count = 1;
    Bytes sourceStride = 0;
    Bytes destinationStride = 0;

    friend constexpr bool operator==(const DmaAxis&, const DmaAxis&) = default;
};

/// On one side of a DMA, a list of int32 gives each run's number. A run whose number is out of range is skipped.
struct DmaIndices {
    enum class Side : std::uint8_t { None, Source, Destination };
    Side side = Side::None;
    int region = arenaRegion;
    int largest = 0;
    Bytes address = 0;
    Bytes planeStride = 0;

    friend constexpr bool operator==(const DmaIndices&, const DmaIndices&) = default;
};

/// Equal runs of bytes at the points of a grid.
struct RunGrid {
    int region = arenaRegion;
    Bytes base = 0;
    Bytes length = 0;
    std::array<std::int64_t, 2> counts = {1, 1};
    std::array<Bytes, 2> strides{};

    /// From its lowest to its highest byte. It stops growing far beyond any memory, so that nothing overflows.
    [[nodiscard]] ByteRange hull() const;
};

struct Dma {
    int sourceRegion = constantsRegion;
    Bytes source = 0;
    int destinationRegion = arenaRegion;
    Bytes destination = 0;
    Bytes length = 0; ///< Of one run.
    DmaAxis runs;
    DmaAxis planes;
    DmaIndices indices;

    [[nodiscard]] constexpr bool isIndexed() const { return indices.side != DmaIndices::Side::None; }
    [[nodiscard]] constexpr bool isLinear() const { return runs.count == 1 && planes.count == 1 && !isIndexed(); }

    /// All that it moves. It stops growing as a hull does.
    [[nodiscard]] Bytes bytes() const;

    /// What it may touch. An indexed side has every run up to the largest index.
    [[nodiscard]] RunGrid sourceRuns() const;
    [[nodiscard]] RunGrid destinationRuns() const;
    [[nodiscard]] RunGrid indexRuns() const;

    friend constexpr bool operator==(const Dma&, const Dma&) = default;
};

struct Wait {
    enum class Queue : std::uint8_t { Kernels, Dmas };
    Queue queue = Queue::Dmas;
    int unfinished = 0; ///< How many of the newest may still be running.

    friend constexpr bool operator==(const Wait&, const Wait&) = default;
};

/// A copy whose two ends got one address. It has no words.
struct Nop {
    int region = arenaRegion;
    ByteRange bytes;

    friend constexpr bool operator==(const Nop&, const Nop&) = default;
};

/// The stream goes on with the first command from this word on.
struct Branch {
    int targetWord = 0;
    bool isConditional = false; ///< On bit 0 of the one element that the latest kernel stored.

    friend constexpr bool operator==(const Branch&, const Branch&) = default;
};

using Action = std::variant<Kernel, Dma, Wait, Nop, Branch>;

// A search writes and times programs of 100,000s of commands many times over.
static_assert(std::is_trivially_copyable_v<Action> && sizeof(Action) <= 576);

} // namespace weir::program
