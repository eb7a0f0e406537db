#pragma once

#include "base/task.h"
#include "settings/accelerator.h"
#include "weights/cache.h"

namespace weir::npu::u55 {

enum class Traversal : std::uint8_t { DepthFirst, PartKernelFirst, Depthwise };

/// All that decides a stream, besides the weights and the channels (docs/hardware/weights.md, section 5).
struct WeightParameters {
    Accelerator accelerator = Accelerator::U55x256;
    Traversal traversal = Traversal::DepthFirst;
    int ifmBits = 8;
    int dilationY = 1;
    int dilationX = 1;
    int blockDepth = 16;       ///< Over both cores.
    bool conservative = false; ///< Use only the parameters of the bitstream that Vela's own streams show.
};

/// Those, reduced to what decides one filter's order (section 2), so that equal streams have equal layouts.
struct WeightLayout {
    Traversal traversal = Traversal::DepthFirst;
    int cores = 1;
    int group = 8;       ///< Output channels in a micro-block.
    int blockDepth = 16; ///< Over both cores.
    int inputBlock = 32;
    int tapMultiple = 1;
    int tileHeight = 8;
    int tileWidth = 8;

    friend constexpr bool operator==(const WeightLayout&, const WeightLayout&) = default;
};

[[nodiscard]] WeightLayout layoutOf(const weights::Filter& filter, const WeightParameters& parameters);

/// One core's weights for an operation over `channels`, padded and in the order that the hardware reads.
[[nodiscard]] std::vector<std::int16_t> orderWeights(const weights::Filter& filter, const WeightLayout& layout,
                                                     Range channels, int core);

/// Orders and compresses a filter, unless the cache has done so for the same layout.
[[nodiscard]] weights::SharedEncoding encodeFilter(weights::Cache& cache, const weights::SharedFilter& filter,
                                                   const WeightParameters& parameters, const Task& task = {});

} // namespace weir::npu::u55
