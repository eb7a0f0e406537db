#pragma once

#include "base/result.h"
#include "verify/common/compiled_file.h"

namespace weir::verify {

/// Fails if simulating a file would take far more memory or time than any real network does. A few words of a damaged
/// stream can ask for that. Its commands must be executable.
[[nodiscard]] Result<> checkSimulationTime(const CompiledFile& file);

/// Likewise for the memories and tensors alone.
[[nodiscard]] Result<> checkSimulationSize(const Model& model, const CompiledFile& file);

/// What one run of a subgraph's streams takes, in the units of model/work.h.
[[nodiscard]] double streamWorkOf(const CompiledFile& file, const Subgraph& subgraph);

} // namespace weir::verify
