#pragma once

#include "base/blob.h"
#include "base/result.h"
#include "program/command.h"
#include "verify/u55/chip.h"

namespace weir::verify::u55 {

/// All that decides the order of one core's weights (docs/hardware/weights.md, section 2).
struct WeightOrder {
    enum class Traversal : int { DepthFirst, PartKernelFirst, Depthwise };

    Traversal traversal = Traversal::DepthFirst;
    int outputs = 1; ///< Of this core.
    int height = 1;  ///< In taps.
    int width = 1;
    int inputs = 1;
    int blockDepth = 16; ///< This core's share.
    int group = 8;
    int ifmBytes = 1;
    int dilationY = 1;
    int dilationX = 1;

    /// How many weights the stream holds, padding included.
    [[nodiscard]] std::int64_t streamWeights() const;

    friend auto operator<=>(const WeightOrder&, const WeightOrder&) = default;
};

[[nodiscard]] WeightOrder weightOrderOf(const program::Kernel& kernel, int core, const ChipSpec& npu);

/// One core's weights as [outputs][height][width][inputs]. Fails as decodeWeightStream() does, and on F7 and C6.
[[nodiscard]] Result<std::vector<std::int16_t>> decodeWeights(BlobView stream, const WeightOrder& order);

} // namespace weir::verify::u55
