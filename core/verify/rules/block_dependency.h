#pragma once

#include "verify/rules/operands.h"

namespace weir::verify {

/// How a family numbers a kernel's first jobs (docs/hardware/legality.md, section 7).
struct JobNumbering {
    int largestDependency = 0;     ///< Up to 7.
    int jobDepth = 0;              ///< The input channels of one job, if the kernel sums over depth.
    bool countsLaterBlocks = true; ///< If it sums over depth: those after the first at each position.
};

/// `blockdep`: the kernel must not fetch what the one before it, at `previousWord`, has yet to write.
void checkBlockDependency(const KernelFootprints& previous, int previousWord, const KernelFootprints& next,
                          const JobNumbering& jobs, OverlapBudget& budget, FindingsLog& log);

[[nodiscard]] std::int64_t blockCount(const program::Kernel& kernel);

} // namespace weir::verify
