#pragma once

#include "support/tosa_writer.h"

namespace weir::test {

/// A valid graph of up to this many steps, in a shuffled order. With fewer steps, it is the start of the same graph.
[[nodiscard]] TosaGraph randomTosaGraph(std::uint64_t seed, int mostSteps = 14);

} // namespace weir::test
