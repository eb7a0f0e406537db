#pragma once

#include "base/geometry.h"
#include "base/units.h"
#include "program/arithmetic.h"

#include <array>
#include <variant>

/// The operations of a command stream, each with the register values that it uses (docs/hardware/commands.md).
namespace weir::program {

inline constexpr int constantsRegion = 0;
inline constexpr int arenaRegion = 1;
inline constexpr int cacheRegion = 2;
inline constexpr int shramRegion = 0x103;

inline constexpr int brickDepth = 16;

enum class Layout : std::uint8_t { Nhwc, Bricks };

struct FeatureMap {
    int region = arenaRegion;
    std::array<Bytes, 4> bases{};
    int width0 = 1;
    int height0 = 1;
    int height1 = 1;
    Bytes strideY = 0;
    Bytes strideX = 0;
    Bytes strideC = 0;
    ElementType type = ElementType::Int8;
    Layout layout = Layout::Nhwc;
    int zeroPoint = 0;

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

/// The axes on which IFM2 has size 1.
struct Broadcast {
    bool rows = false;
    bool columns = false;
    bool channels = false;

    friend constexpr auto operator<=>(const Broadcast&, const Broadcast&) = default;
};

/// A weight stream or a list of scale records for each core. An unused core's is empty.
struct CoreRanges {
    int region = constantsRegion;
    std::array<ByteRange, 2> cores{};

    [[nodiscard]] constexpr Bytes bytes() const { return cores[0].size() + cores[1].size(); }
    friend constexpr bool operator==(const CoreRanges&, const CoreRanges&) = default;
};

/// Bank numbers.
struct ShramLayout {
    int inputEnd = 0;
    int secondInputStart = 0;
    int accumulatorStart = 0;

    friend constexpr bool operator==(const ShramLayout&, const ShramLayout&) = default;
};

struct Kernel {
    Arithmetic arithmetic;
    Window window; ///< 1x1 for an elementwise kernel, whatever the registers hold.
    Extent size;   ///< Of the OFM.
    int ifmDepth = 1;
    FeatureMap ifm;
    FeatureMap ifm2; ///< With a scalar, only its type and zero point count.
    FeatureMap ofm;
    Broadcast broadcast;
    CoreRanges weights;
    CoreRanges scales;
    bool partKernelFirst = false;
    Rounding operandRounding = Rounding::Double; ///< Of the operand that an ADD or SUB gives a 32-bit scale.
    int tableSlot = 0;
    Extent block;
    ShramLayout shram;
    int blockDependency = 0;

    [[nodiscard]] constexpr bool readsIfm2() const { return isBinary(arithmetic.kind) && !arithmetic.scalar; }
    [[nodiscard]] constexpr bool usesTable() const
    {
        return arithmetic.activation.function == ActivationFunction::Table;
    }

    /// The rows, columns and channels that are read from memory.
    [[nodiscard]] constexpr Extent ifmSize() const
    {
        const int factor = window.upscale == Upscale::None ? 1 : 2;
        return {ceilDiv(window.y.inputSize(size.height), factor), ceilDiv(window.x.inputSize(size.width), factor),
                ifmDepth};
    }

    [[nodiscard]] constexpr Extent ifm2Size() const
    {
        return {broadcast.rows ? 1 : size.height, broadcast.columns ? 1 : size.width,
                broadcast.channels ? 1 : size.depth};
    }

    friend constexpr bool operator==(const Kernel&, const Kernel&) = default;
};

struct Dma {
    int sourceRegion = constantsRegion;
    Bytes source = 0;
    int destinationRegion = arenaRegion;
    Bytes destination = 0;
    Bytes length = 0;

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

using Action = std::variant<Kernel, Dma, Wait, Nop>;

} // namespace weir::program
