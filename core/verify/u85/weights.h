#pragma once

#include "base/result.h"
#include "verify/compute/products.h"
#include "verify/u85/chip.h"

/// Weight streams and scale records (docs/hardware/u85/weights.md).
namespace weir::verify::u85 {

/// All that decides the order of a kernel's weights, and how they are dealt to streams.
struct WeightOrder {
    int outputs = 1;
    int height = 1; ///< In taps.
    int width = 1;
    int inputs = 1;
    int blockDepth = 16;
    int group = 8;      ///< Output channels: the micro-block's depth.
    int inputBlock = 1; ///< Input channels.
    chip::WeightSteps steps;
    int pieceRows = 8; ///< Of taps.
    int pieceColumns = 8;
    int phasesY = 1;
    int phasesX = 1;
    int decoders = 1;
    program::WeightCoding coding;

    /// How many weights all its streams hold together, padding included.
    [[nodiscard]] std::int64_t streamWeights() const;

    friend auto operator<=>(const WeightOrder&, const WeightOrder&) = default;
};

[[nodiscard]] WeightOrder weightOrderOf(const program::Kernel& kernel, const ChipSpec& npu);

/// The weights as [outputs][height][width][inputs], from one stream for each decoder, or one in the fast format. Fails,
/// with a clause, on a stream that breaks a rule of its format, or is not of the size or the sparsity that `order`
/// says.
[[nodiscard]] Result<std::vector<std::int16_t>> decodeWeights(std::span<const BlobView> streams,
                                                              const WeightOrder& order);

/// For a stream in the fast format.
[[nodiscard]] bool isRawWithEmptyTable(BlobView stream);

inline constexpr std::size_t recordShiftByte = 8;

/// The first `channels` of a list that has as many. Fails if a bit is set that must not be.
[[nodiscard]] Result<std::vector<ChannelScale>> decodeScaleRecords(BlobView records, int channels,
                                                                   bool wideAccumulators);

} // namespace weir::verify::u85
