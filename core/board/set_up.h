#pragma once

#include "board/measurement.h"

namespace weir::board {

/// What is wrong with the firmware's set-up, by the first lines of a run.
[[nodiscard]] std::vector<Diagnosis> diagnoseSetUp(const Compilation& compilation, const BoardRun& run);

} // namespace weir::board
