#pragma once

#include "verify/verification.h"

#include <filesystem>

/// Judges an ExecuTorch program, one delegate at a time (docs/pte.md).
namespace weir::verify {

/// A TOSA graph that an export handed to its compiler.
struct Partition {
    std::string name;
    std::shared_ptr<const Model> graph;
};

/// Each path is a .tosa, or a folder of them. Of equal files, only the first is kept.
[[nodiscard]] Result<std::vector<Partition>> readPartitions(const std::vector<std::filesystem::path>& paths);

/// Checks and runs each delegate (as pte::delegatesOf() gives them), and compares it with its own among `partitions`.
/// A file does not say which that is. So it is one with the same inputs and outputs; of several, the one whose results
/// come nearest. Fails if there are partitions and none suits.
///
/// The places of violations and differences are those in `shown`. The request's source is not used.
[[nodiscard]] Result<Verification> verifyDelegates(const Model& shown, const std::vector<Model>& delegates,
                                                   const std::vector<Partition>& partitions,
                                                   const VerificationRequest& request, const Task& task = {});

/// The delegate of a method that was compiled from `graph`, by the same rule; nothing if none suits.
[[nodiscard]] std::optional<Model> delegateCompiledFrom(const Model& method, const std::shared_ptr<const Model>& graph,
                                                        const Task& task = {});

} // namespace weir::verify
