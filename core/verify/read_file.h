#pragma once

#include "base/result.h"
#include "base/task.h"
#include "verify/common/compiled_file.h"

namespace weir::verify {

/// Finds the streams and the plan of a compiled model in any format, and has each stream decoded by its family.
[[nodiscard]] Result<CompiledFile> readCompiledFile(const Model& compiled, const Task& task,
                                                    Decoding decoding = Decoding::Once);

} // namespace weir::verify
