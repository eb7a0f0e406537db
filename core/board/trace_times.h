#pragma once

#include "board/measurement.h"
#include "board/platform_trace.h"

namespace weir::board {

/// The times of the first inference in a trace. Fails if its positions do not suit the compilation's streams.
[[nodiscard]] Result<Measurement> measureTrace(const Compilation& compilation, std::span<const ReaderSample> samples);

} // namespace weir::board
