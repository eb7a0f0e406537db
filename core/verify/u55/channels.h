#pragma once

#include "verify/common/npu_judge.h"
#include "verify/u55/chip.h"
#include "verify/u55/kernels.h"

namespace weir::verify::u55 {

/// `record` has `scaleRecordBytes`.
[[nodiscard]] ChannelScale decodeScaleRecord(const std::uint8_t* record);

/// The cores take a kernel's output channels in turn. This puts them back in order.
[[nodiscard]] Result<std::vector<ChannelWeights>> decodeChannels(const program::Kernel& kernel, const ChipSpec& npu,
                                                                 const RegionReader& read);

} // namespace weir::verify::u55
