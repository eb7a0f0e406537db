#pragma once

#include "emit/constants.h"
#include "program/program.h"

namespace weir::emit {

/// Fills in a segment's commands and words, for the steps of one NPU region.
void buildStream(const schedule::Schedule& schedule, std::span<const schedule::ScheduleStep> steps,
                 ConstantPool& constants, program::Segment& segment);

} // namespace weir::emit
