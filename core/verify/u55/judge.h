#pragma once

#include "verify/common/npu_judge.h"

namespace weir::verify::u55 {

/// For the Ethos-U55 and U65.
[[nodiscard]] const NpuJudge& judge();

} // namespace weir::verify::u55
