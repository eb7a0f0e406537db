#pragma once

#include "base/result.h"
#include "model/model.h"

#include <map>

namespace weir::formats {

/// What a file gives a region that no command addresses. TFLite Micro hands the driver a null base for an empty
/// tensor, and many drivers then drop the CPU's whole data cache (docs/hardware/runtime.md).
inline constexpr Bytes placeholderBytes = 16;

/// One operator of a compiled model: a command stream, or one that runs on the CPU.
struct PackageStep {
    OperatorId cpuOperator = none<OperatorId>; ///< None for a stream.
    SharedBlob payload;                        ///< What the driver gets: a header and the command words.
    std::vector<TensorId> inputs;              ///< A stream's activations and state.
    std::vector<TensorId> outputs;
    SharedBlob constants; ///< Region 0. Weir gives every step the same; older compilers did not.
    int subgraph = 0;
    Bytes arenaBytes = 0; ///< Region 1, as this stream is given it. Only in a package that was read.
};

/// What a compiled file holds beyond its model, in any format. Indices are those of the Model that goes with it.
struct Package {
    std::vector<PackageStep> steps;
    Bytes arenaBytes = 0;                  ///< Region 1. In our files and Vela's, also the plan's end.
    Bytes fastBytes = 0;                   ///< Region 2 where it is a memory of its own, else 0.
    std::map<TensorId, Bytes> offsets;     ///< The plan: where each activation lies in the arena.
    std::map<TensorId, SharedBlob> folded; ///< Activations that were worked out at compile time. Only for writing.
    bool separateIo = false;               ///< Offsets, but for those of state, are not in the arena. Only for writing.
};

} // namespace weir::formats
