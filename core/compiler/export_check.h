#pragma once

#include "program/program.h"
#include "schedule/schedule.h"
#include "verify/checker.h"

namespace weir {

/// What the commands of a schedule's program are meant to do. Operands come from the unscheduled graph, so the
/// scheduler says only which box of which operation each command makes, and which layout a value has.
[[nodiscard]] verify::ExpectedAccesses expectedAccessesOf(const Model& source, const schedule::Schedule& schedule,
                                                          const program::Program& program);

/// Judges the very bytes that would be exported for `program`. Any violation is a broken invariant.
[[nodiscard]] verify::Findings checkExport(const SharedBlob& file, const program::Program& program,
                                           const verify::ExpectedAccesses& expected, const Task& task);

} // namespace weir
