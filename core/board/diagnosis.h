#pragma once

#include "board/measurement.h"

namespace weir::board {

/// Gives a measurement that has its regions and parts its probes, its profile, its diagnoses and its verdict.
void diagnose(const Compilation& compilation, const BoardRun& run, Measurement& measurement);

} // namespace weir::board
