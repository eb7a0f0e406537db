#pragma once

#include "base/result.h"
#include "base/task.h"
#include "model/model.h"
#include "verify/common/findings.h"
#include "verify/dataflow/expected_accesses.h"

namespace weir::verify {

/// Checks every stream of a compiled model. Fails only if the file's streams or its plan cannot be found.
[[nodiscard]] Result<Findings> checkStreams(const Model& compiled, const Task& task = {});

/// The same for a file that has just been compiled, and that every byte which is read is the expected one.
[[nodiscard]] Result<Findings> checkStreamsAndDataflow(const Model& compiled, const ExpectedAccesses& expected,
                                                       const Task& task = {});

} // namespace weir::verify
