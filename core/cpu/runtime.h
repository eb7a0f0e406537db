#pragma once

#include "model/model.h"

#include <algorithm>
#include <set>

/// What TFLite Micro needs to run a file, on a 32-bit CPU (docs/hardware/runtime.md).
namespace weir::cpu {

/// The driver wants its bases on a cache line.
inline constexpr Bytes arenaAlignment = 32;

/// For small differences between releases of TFLite Micro.
inline constexpr Bytes arenaMargin = 128;

/// The tensor arena. Each figure includes the plan.
struct ArenaNeeds {
    Bytes referenceBytes = 0; ///< The least in which the file loads with the reference kernels.
    Bytes cmsisNnBytes = 0;   ///< Likewise with CMSIS-NN's, for Helium.
    /// Types of operator whose own needs are not known, and so are not in those figures.
    std::set<std::string> unknownOperators;
    Bytes allowanceBytes = 0; ///< A guess at them.

    [[nodiscard]] Bytes leastBytes() const { return std::max(referenceBytes, cmsisNnBytes); }
};

/// An operator that TFLite Micro cannot run.
struct MissingKernel {
    OperatorId op = none<OperatorId>;
    std::string type; ///< As Operator::typeName().
    /// What the kernel does not take, such as "uint8" or "int64 indices". Empty if there is no kernel at all.
    std::string operands;
};

/// Over all subgraphs. Indices are the file's own.
struct RuntimeNeeds {
    ArenaNeeds arena;
    int resourceVariables = 0;
    std::set<std::string> resolverMethods; ///< Of `MicroMutableOpResolver`, such as "AddEthosU".
    std::vector<MissingKernel> missingKernels;
};

/// `file` is the model as it goes to the board, whoever compiled it, or none did.
[[nodiscard]] RuntimeNeeds runtimeNeedsOf(const Model& file);

} // namespace weir::cpu
