#pragma once

#include "compiler/compilation.h"

namespace weir::fuzz {

/// Makes every report, and asks what the views ask.
void showEverything(const Compilation& compilation);

/// Whether running the model takes a moment, or is so far beyond the limits that it must be refused in one.
[[nodiscard]] bool isQuickToRun(const Model& model);

/// Compiles and, if that is quick, requires that the export is legal and gives the source's outputs.
/// Null if the compiler refuses the model.
SharedCompilation compileAndJudge(const std::shared_ptr<const Model>& model, const Settings& settings);

} // namespace weir::fuzz
