#pragma once

#include "analyse/analysis.h"
#include "base/task.h"
#include "match/ends.h"

#include <set>

/// Ties a compiled file, from any compiler, to the model that it was made from.
namespace weir::match {

/// An inferred operation, or a part of one.
struct TiedOperation {
    program::OperationId inferred = none<program::OperationId>;
    std::vector<int> kernels;          ///< Steps.
    std::vector<OperatorId> operators; ///< Its own, then those that are fused into it; or none.
};

/// What is known to be what. Whatever is in doubt is left out.
struct Ties {
    /// The inferred operations, and then the further parts of any that has the kernels of several operators.
    IdVector<program::OperationId, TiedOperation> operations;
    std::map<OperatorId, OperatorId> cpuOperators; ///< From the file's to the source's.
    TensorTies tensors;
    /// The source's operators that have no commands, unless those are among the ones that could not be tied.
    std::vector<OperatorId> unmatched;
    std::vector<OperatorId> incomplete; ///< Those that have commands, and may have more.
};

/// `program` and `analysis` are those of `compiled`. Fails, with the reason as a clause, if `source` is not its source.
[[nodiscard]] Result<Ties> findTies(const Model& compiled, const program::Program& program,
                                    const analyse::Analysis& analysis, const Model& source, const Task& task);

} // namespace weir::match
