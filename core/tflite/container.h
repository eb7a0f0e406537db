#pragma once

#include "base/result.h"
#include "model/model.h"

#include <map>

namespace weir::tflite {

/// What a file gives a region that no command addresses. TFLite Micro hands the driver a null base for an empty
/// tensor, and many drivers then drop the CPU's whole data cache (docs/hardware/runtime.md).
inline constexpr Bytes placeholderBytes = 16;

/// One operator of a compiled model.
struct ContainerStep {
    OperatorId cpuOperator = none<OperatorId>; ///< An operator that is carried over; none for an `ethos-u` one.
    Blob payload;                              ///< What the driver gets: a header and the command words.
    std::vector<TensorId> inputs;              ///< An `ethos-u` operator's activations and state.
    std::vector<TensorId> outputs;
    SharedBlob constants; ///< Region 0. Weir gives every step the same; older compilers did not.
    int subgraph = 0;
};

/// What a compiled file holds beyond its model. Indices are those of the Model that goes with it.
struct Container {
    std::vector<ContainerStep> steps;
    Bytes arenaBytes = 0;                  ///< The scratch tensor. In our files and Vela's, also the plan's end.
    Bytes fastBytes = 0;                   ///< Region 2 where it is a memory of its own, else 0.
    std::map<TensorId, Bytes> offsets;     ///< The plan: where each activation lies in the arena.
    std::map<TensorId, SharedBlob> folded; ///< Activations that were worked out at compile time. Only for writing.
    bool separateIo = false;               ///< Offsets, but for those of state, are not in the arena. Only for writing.
};

/// The compiled file for `source`, which was read from a file. Tensors that no step or interface names are left out.
/// An empty region is written with `placeholderBytes`.
[[nodiscard]] Result<Blob> writeContainer(const Model& source, const Container& container);

/// The steps and plan of a compiled model, ours or Vela's. Step i is operator i. Regions have their stated sizes: only
/// the commands tell a placeholder from a region that is really so small, as isa::readProgram() does.
[[nodiscard]] Result<Container> readContainer(const Model& compiled);

} // namespace weir::tflite
