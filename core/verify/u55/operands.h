#pragma once

#include "verify/common/footprint.h"
#include "verify/u55/chip.h"

/// The rules that one operation's own operands must obey (docs/hardware/legality.md, sections 2, 3 and 9).
namespace weir::verify::u55 {

/// All that a kernel touches outside SHRAM. What it does not have is empty.
struct KernelFootprints {
    Footprint ifm;
    Footprint ifm2;
    Footprint ofm;
    std::array<Footprint, 4> constants; ///< Each core's weights, then each core's scale records.

    KernelFootprints(const program::Kernel& kernel, const CommandStream& stream);
};

/// The bytes of SHRAM that hold a kernel's table; empty if it has none.
[[nodiscard]] ByteRange tableBytesOf(const program::Kernel& kernel, const ChipSpec& npu);

/// `kernel-limits`, `stream-length`, `bounds`, and the part of `operand-types` without which a kernel has no defined
/// result. Returns whether it holds.
bool checkExecutable(const program::Kernel& kernel, const KernelFootprints& footprints, const CommandStream& stream,
                     FindingsLog& log);

/// `bounds`. Returns whether it holds.
bool checkExecutable(const program::Dma& dma, const CommandStream& stream, FindingsLog& log);

/// The rest of `operand-types`, `alignment` and `self-overlap`, for an executable kernel.
void checkOperands(const program::Kernel& kernel, const KernelFootprints& footprints, OverlapBudget& budget,
                   FindingsLog& log);

/// `alignment` and `self-overlap`.
void checkOperands(const program::Dma& dma, const CommandStream& stream, FindingsLog& log);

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
[[nodiscard]] inline int channelsOfCore(const program::Kernel& kernel, int core, const ChipSpec& npu)
{
    return core < npu.cores ? (kernel.size.depth + npu.cores - 1 - core) / npu.cores : 0;
}

} // namespace weir::verify::u55
