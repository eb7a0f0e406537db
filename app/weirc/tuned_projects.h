#pragma once

#include "app/weirc/input.h"

namespace weir::app {

/// `input` with the settings of the project in `folder` that was saved for its model or, failing that, for one with the
/// same layers. What the runtime has been told stays as `input` has it: the accelerator, the kind of memory mode, the
/// most fast memory and the payload's form. Without such a project, it warns and changes nothing.
[[nodiscard]] Result<Input> withTunedProject(Input input, const std::string& folder);

} // namespace weir::app
