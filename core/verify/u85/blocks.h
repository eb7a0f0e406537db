#pragma once

#include "verify/common/findings_log.h"
#include "verify/u85/chip.h"

namespace weir::verify::u85 {

/// `micro-block`, `block-shape`, `input-buffer` and `acc-buffer`, for an executable kernel that is not a link.
void checkBlocks(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log);

} // namespace weir::verify::u85
