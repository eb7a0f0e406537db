#pragma once

#include "analyse/steps.h"

namespace weir::analyse {

/// One row of a tensor, from its first write to its last use.
struct RowLife {
    int slot = 0; ///< Where the emitted addresses put it.
    Range steps;  ///< Empty for a row that nothing touches.
};

/// An allocation: a rectangle of steps by addresses.
struct Buffer : program::BufferNote {
    std::string name;                 ///< Such as "#3 conv2d_1 output". Plain text from the model.
    LayerId writer = none<LayerId>;   ///< The first; for weights, the layer that they belong to.
    std::vector<LayerId> readers;     ///< In order of first read.
    LayerId call = none<LayerId>;     ///< An IF or WHILE that copies to or from it.
    Range steps;                      ///< While any row is live.
    int prefetchedUntil = 0;          ///< For weights, the step that first reads them. Before it they are only early.
    std::vector<RowLife> rows;        ///< One for each row of `shape`; one in all for weights.
    std::vector<BufferId> sharesWith; ///< Buffers whose rectangles overlap this one: their live rows never meet.

    [[nodiscard]] Bytes paddingBytes() const { return bytes.size() - payloadBytes; }
    [[nodiscard]] Bytes wholeBytes() const
    {
        return kind == program::BufferKind::Rolling ? rowBytes * shape.height : bytes.size();
    }
};

/// The bands of the stacked chart, from the bottom.
enum class Band : std::uint8_t { Interface, FeatureMap, Rolling, Weights };
inline constexpr std::array allBands = {Band::Interface, Band::FeatureMap, Band::Rolling, Band::Weights};

/// The bytes of the rows that are live during one step. Shared bytes count once, so the total fits the memory.
struct LiveBytes {
    std::array<Bytes, allBands.size()> bands{};
    Bytes prefetched = 0; ///< Of the weights, those that no kernel has read yet.

    [[nodiscard]] Bytes of(Band band) const { return bands[static_cast<std::size_t>(band)]; }
    [[nodiscard]] Bytes neededOf(Band band) const { return of(band) - (band == Band::Weights ? prefetched : 0); }
    [[nodiscard]] Bytes total() const { return bands[0] + bands[1] + bands[2] + bands[3]; }
};

/// One buffer's part in what is live during a step.
struct LiveBuffer {
    BufferId buffer = none<BufferId>;
    Bytes bytes = 0;        ///< What it adds to the sum.
    Bytes paddingBytes = 0; ///< Of those.
    Bytes sharedBytes = 0;  ///< Further live bytes, which count towards a buffer that takes them over in place.
    int rows = 0;
    bool isPrefetched = false;
    std::string reason; ///< Such as "read by #4 conv2d_2" or "kept for #9 add".
};

/// What is live during a step, as a sum: the terms' bytes and `unusedBytes` make the memory's size.
struct Peak {
    int step = noStep;
    Bytes liveBytes = 0;
    Bytes unusedBytes = 0;         ///< Fragmentation, and slots that are empty just then.
    std::vector<LiveBuffer> terms; ///< Largest first.
};

/// The arena, or the cache of Dedicated SRAM mode.
struct MemoryUse {
    int region = program::arenaRegion;
    std::string name; ///< "SRAM", "SRAM cache", "DRAM arena" or, for ExecuTorch, "DRAM".
    Bytes size = 0;
    std::vector<LiveBytes> live; ///< One for each step.
    /// The highest, then up to two more from other cascades or layers, which bound the saving. None without steps.
    std::vector<Peak> peaks;
};

[[nodiscard]] Band bandOf(program::BufferKind kind);

/// "model input/output", "feature map", "rolling buffer", "weight buffer".
[[nodiscard]] std::string_view nameOf(Band band);
[[nodiscard]] std::string_view nameOf(program::BufferKind kind);

} // namespace weir::analyse
