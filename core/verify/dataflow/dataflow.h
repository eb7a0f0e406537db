#pragma once

#include "base/task.h"
#include "verify/common/compiled_file.h"
#include "verify/dataflow/expected_accesses.h"

namespace weir::verify {

/// Follows an inference without its arithmetic, noting which byte of which tensor each address holds:
/// `unwritten-read`, `stale-read` and `wrong-operand`. All commands must be executable.
void checkDataflow(const Model& compiled, const CompiledFile& file, const ExpectedAccesses& expected, FindingsLog& log,
                   const Task& task);

} // namespace weir::verify
