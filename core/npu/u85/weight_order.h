#pragma once

#include "npu/npu.h"
#include "npu/u85/blocks.h"

#include <vector>

/// The order in which a U85 reads a filter (docs/hardware/u85/weights.md).
namespace weir::npu::u85 {

/// All that decides a filter's streams and records. What makes no difference to them is left out, so that equal streams
/// have equal layouts.
struct WeightLayout {
    int decoders = 1;
    int group = 8; ///< Output channels in a micro-block.
    int blockDepth = 16;
    int inputBlock = 1;
    WeightSteps steps;
    int tileHeight = 1;
    int tileWidth = 1;
    int phasesY = 1;
    int phasesX = 1;
    int granule = 16;        ///< A depth slice begins at a multiple of this many channels.
    bool alternates = false; ///< Every second block of a kernel takes its inputs backwards.
    program::WeightCoding coding;
    bool wideAccumulators = false;

    friend constexpr bool operator==(const WeightLayout&, const WeightLayout&) = default;
};

/// For a convolution or a depthwise kernel with its block and mode, whose size has all the filter's channels.
[[nodiscard]] WeightLayout weightLayoutOf(const program::Kernel& kernel, const ChipSpec& spec);

/// How many weights its streams list between them for each group of output channels, padding included.
[[nodiscard]] std::int64_t weightsPerGroup(const program::Kernel& kernel, const ChipSpec& spec);

/// Roughly what the zeros that pad a convolution's standard streams add to them.
[[nodiscard]] Bytes paddingBytesOf(const program::Kernel& kernel, const ChipSpec& spec);

/// One decoder's weights for an operation over `channels`, padded and in order. The fast format has all decoders'.
/// `isAfterOddBlocks` if they are part of an operation that has made an odd number of blocks before them.
[[nodiscard]] std::vector<std::int16_t> orderWeights(const weights::Filter& filter, const WeightLayout& layout,
                                                     Range channels, int decoder, bool isAfterOddBlocks = false);

/// Whether two of every four input channels are zero, at each tap of each output channel.
[[nodiscard]] bool isTwoOfFourSparse(const weights::Filter& filter);

/// Orders and codes a filter, unless the cache has done so for the same layout.
[[nodiscard]] weights::SharedEncoding encodeFilter(const FilterUse& use, WeightFormat format, const ChipSpec& spec,
                                                   weights::Cache& cache, const Task& task);

} // namespace weir::npu::u85
