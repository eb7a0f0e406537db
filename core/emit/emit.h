#pragma once

#include "base/result.h"
#include "program/program.h"
#include "schedule/frontier.h"

namespace weir::emit {

/// The whole program of a schedule, with its words, constants and notes.
[[nodiscard]] program::Program emitProgram(const schedule::Schedule& schedule);

/// What that program would cost, without gathering its constants.
[[nodiscard]] schedule::ProgramCost measureSchedule(const schedule::Schedule& schedule);

/// The compiled `.tflite` for a program made from `graph`.
[[nodiscard]] Result<Blob> writeProgram(const Model& source, const graph::Graph& graph, const program::Program& program,
                                        bool cop2 = false);

} // namespace weir::emit
