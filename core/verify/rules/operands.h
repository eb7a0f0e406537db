#pragma once

#include "verify/common/footprint.h"

/// The rules for a command's addresses that every family has (docs/hardware/legality.md, sections 3 and 9).
namespace weir::verify {

/// All that a kernel touches in memory. What it does not have there is empty.
struct KernelFootprints {
    std::shared_ptr<const program::Kernel> kernel; ///< A copy, since it is looked at for as long as it may be running.
    const CommandStream* stream;
    Footprint ifm;
    Footprint ifm2;
    Footprint ofm;

    KernelFootprints(const program::Kernel& ofKernel, const CommandStream& inStream);

    /// Whether these bytes meet its weights or its scale records.
    [[nodiscard]] bool hasWeightsIn(const Footprint& bytes, OverlapBudget& budget) const;
};

/// `bounds`. Each returns whether it holds.
bool checkBounds(const KernelFootprints& footprints, FindingsLog& log);
bool checkBounds(const program::Dma& dma, const CommandStream& stream, FindingsLog& log);

/// `alignment`.
void checkAlignment(const program::Kernel& kernel, FindingsLog& log);

/// `self-overlap`, of the output of `writer` with what `reader` reads. They are one kernel, or members of one chain.
/// Returns whether the output is exactly in place over an input.
bool checkOutputOverlap(const KernelFootprints& reader, const KernelFootprints& writer, OverlapBudget& budget,
                        FindingsLog& log);

/// `self-overlap`, for a DMA that is within bounds.
void checkSelfOverlap(const program::Dma& dma, const CommandStream& stream, OverlapBudget& budget, FindingsLog& log);

/// Whether each element of `output` lies exactly over the one of this input of the kernel that it is made from.
[[nodiscard]] bool isInPlace(const program::Kernel& kernel, const program::FeatureMap& input, Extent inputSize,
                             const program::FeatureMap& output);

} // namespace weir::verify
