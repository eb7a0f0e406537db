#pragma once

#include "compiler/compilation.h"

namespace weir::report {

/// The interface that the edits gave the model, and what the application must now do: a short paragraph for the cut,
/// the new size, and each input or output that is new or changed. None without edits. They hold no text from the model.
[[nodiscard]] std::vector<std::string> editNotes(const Compilation& compilation);

} // namespace weir::report
