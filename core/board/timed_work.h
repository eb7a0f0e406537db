#pragma once

#include "board/measurement.h"

/// What a log and a trace share. For this folder only.
namespace weir::board {

/// With its label, steps and layers, and no time yet.
[[nodiscard]] TimedWork regionOf(const Compilation& compilation, int segment);
[[nodiscard]] TimedWork partOf(const Compilation& compilation, int segment, Range words);

/// Works out the total and the layers' times from the regions and the parts.
void addUpTimes(const Compilation& compilation, Measurement& measurement);

} // namespace weir::board
