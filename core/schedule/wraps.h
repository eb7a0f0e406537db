#pragma once

#include "schedule/schedule.h"

/// Stripes that pass the end of a rolling buffer (docs/hardware/legality.md, sections 10 and 12).
namespace weir::schedule {

/// Whether these rows of a storage pass the end of a rolling buffer of `slots` rows. 0 slots are a whole tensor.
[[nodiscard]] inline bool wraps(Range stored, int slots)
{
    return slots > 0 && stored.begin % slots + stored.size() > slots;
}

/// Whether any stripe of the node can be cut into kernels in which this operand of it does not wrap.
[[nodiscard]] bool canCutAtWraps(const Node& node, const Operand& operand);

/// Cuts each stripe where it would wrap as no known stream does (on the second input, in a matrix product or in a
/// transposed output), and where the settings avoid wrapping. The parts use the bytes that the whole did, so no
/// address changes.
///
///     ADD of rows 2..5, with IFM2 in 4 slots   becomes   ADD of rows 2..3, ADD of rows 4..5
void cutAtWraps(Schedule& schedule);

/// How many rows from a rolling buffer's start the driver takes a stripe's first input or output to reach, if that is
/// not where it really ends; else 0. It refuses a stream unless the region holds them all.
[[nodiscard]] int rowsDriverExpects(const Workload& workload, const Node& node, const Operand& operand, Range rows,
                                    int slots);

} // namespace weir::schedule
