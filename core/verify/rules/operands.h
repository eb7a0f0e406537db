#pragma once

#include "verify/rules/footprint.h"

/// The rules that one operation's own operands must obey (docs/hardware/legality.md, sections 2, 3 and 9).
namespace weir::verify {

/// `kernel-limits`, `stream-length`, `bounds`, and the part of `operand-types` without which a kernel has no meaning.
/// Returns whether it holds.
bool checkMeaningful(const program::Kernel& kernel, const KernelFootprints& footprints, const Stream& stream, Log& log);

/// `bounds`. Returns whether it holds.
bool checkMeaningful(const program::Dma& dma, const Stream& stream, Log& log);

/// The rest of `operand-types`, `alignment` and `self-overlap`, for a meaningful kernel.
void checkOperands(const program::Kernel& kernel, const KernelFootprints& footprints, Effort& effort, Log& log);

/// `alignment` and `self-overlap`.
void checkOperands(const program::Dma& dma, const Stream& stream, Log& log);

/// Whether each element of the OFM lies exactly over the one of this input that it is made from.
[[nodiscard]] bool isInPlace(const program::Kernel& kernel, const program::FeatureMap& input, Extent inputSize);

[[nodiscard]] constexpr ValueRange valuesOfType(program::ElementType type)
{
    const std::int64_t count = std::int64_t{1} << 8 * program::bytesOf(type);
    const bool isUnsigned = type == program::ElementType::UInt8 || type == program::ElementType::UInt16;
    return isUnsigned ? ValueRange{0, count - 1} : ValueRange{-count / 2, count / 2 - 1};
}

inline constexpr Bytes scaleRecordBytes = 10;

/// How many of a kernel's output channels a core makes.
[[nodiscard]] inline int channelsOfCore(const program::Kernel& kernel, int core, const AcceleratorSpec& npu)
{
    return core < npu.cores ? (kernel.size.depth + npu.cores - 1 - core) / npu.cores : 0;
}

} // namespace weir::verify
