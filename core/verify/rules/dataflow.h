#pragma once

#include "verify/intent.h"
#include "verify/rules/compiled_file.h"

namespace weir::verify {

/// Follows an inference without its arithmetic, noting which byte of which tensor each address holds:
/// `unwritten-read`, `stale-read` and `wrong-operand`. It also names output over input, exactly.
/// All commands must have passed checkMeaningful().
void checkDataflow(const Model& compiled, const CompiledFile& file, const Intent& intent, Log& log, const Task& task);

} // namespace weir::verify
