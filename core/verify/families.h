#pragma once

#include "verify/common/npu_judge.h"

namespace weir::verify {

/// The one place where an accelerator's family is chosen.
[[nodiscard]] const NpuJudge& judgeOf(Accelerator accelerator);

} // namespace weir::verify
