#pragma once

#include "program/command.h"
#include "settings/accelerator.h"

namespace weir::npu::u85 {

inline constexpr Bytes tableMemoryBytes = 2048;
inline constexpr int widestStride = 3;
inline constexpr int dmasInFlight = 4;
inline constexpr int largestBlockDependency = 7;
inline constexpr int longestChain = 4;
inline constexpr int mostChainInputs = 3; ///< Feature maps that all its members together read from memory.

/// The bytes that each reader can have asked for and not yet got.
struct ReadBuffers {
    Bytes ifm = 0;
    Bytes stream = 0; ///< For any IFM2, for the inputs of elementwise kernels and resizes, and for DMAs.
    Bytes weights = 0;
    Bytes fastWeights = 0;
    Bytes scales = 256;
};

/// One size of the Ethos-U85 (docs/hardware/u85/legality.md).
struct ChipSpec : AcceleratorSpec {
    int sizeIndex = 0;                 ///< From 0 for the 128 to 4 for the 2048.
    std::array<Extent, 3> microBlocks; ///< A height of 0 ends them.
    Bytes inputBufferBytes = 0;
    Bytes accumulatorBytes = 0;
    Bytes chainBufferBytes = 0;
    int decoders = 1; ///< Of the standard weight format.
    ReadBuffers readBuffers;

    /// Nothing if it has none of that shape.
    [[nodiscard]] constexpr std::optional<Extent> microBlockOf(program::MicroBlockShape shape) const
    {
        for (const Extent& block : microBlocks) {
            if (block.height > 0 && block.height == shape.height && block.width == shape.width) {
                return block;
            }
        }
        return std::nullopt;
    }
};

[[nodiscard]] const ChipSpec& chipSpecOf(Accelerator accelerator);

} // namespace weir::npu::u85
