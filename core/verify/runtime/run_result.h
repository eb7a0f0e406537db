#pragma once

#include "base/blob.h"
#include "verify/common/findings.h"

namespace weir::verify {

struct RunResult {
    std::vector<Blob> outputs; ///< In the order of the model's. They mean nothing if there are violations.
    /// What the simulator met, such as a read of bytes that nothing wrote. It does not apply the checker's rules.
    Findings findings;
};

} // namespace weir::verify
