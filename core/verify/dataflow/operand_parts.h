#pragma once

#include "verify/dataflow/expected_accesses.h"

namespace weir::verify {

/// The part of an operation's operand that one kernel takes, along the axes of the kernel's feature map.
struct OperandPart {
    ContentId content = none<ContentId>;
    Bytes offset = 0;
    std::array<Bytes, 3> strides{}; ///< Of rows, columns and channels.
    Extent size;

    /// A stride that is never taken does not count.
    [[nodiscard]] bool isSameAs(const OperandPart& other) const;
};

/// Nothing if a resize has not the ratio, or the offset, that was meant.
[[nodiscard]] std::optional<OperandPart> ifmPartOf(const program::Kernel& kernel, const ExpectedOperation& operation,
                                                   const ExpectedCommand& command);
[[nodiscard]] OperandPart ifm2PartOf(const program::Kernel& kernel, const ExpectedOperation& operation,
                                     const ExpectedCommand& command);

/// As the kernel computes it.
[[nodiscard]] OperandPart resultPartOf(const program::Kernel& kernel, const ExpectedOperation& operation,
                                       const ExpectedCommand& command);

/// That result, along the axes on which the kernel stores it.
[[nodiscard]] OperandPart asStored(OperandPart result, const program::Kernel& kernel);

} // namespace weir::verify
