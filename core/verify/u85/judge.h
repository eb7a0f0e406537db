#pragma once

#include "verify/common/npu_judge.h"

namespace weir::verify::u85 {

/// For the Ethos-U85.
[[nodiscard]] const NpuJudge& judge();

} // namespace weir::verify::u85
