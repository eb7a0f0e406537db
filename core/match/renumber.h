#pragma once

#include "match/ties.h"

namespace weir::match {

/// A compiled file in the indices of its source.
struct Renumbered {
    /// The source, with the file's own inputs, outputs and CPU operators laid over it, so that all that is said of
    /// those is true of the file. What was not tied is added at the end.
    Model model;
    program::Program program; ///< With notes.
    /// An operator without operands, that owns every operation which was not tied. None if there is no such operation.
    OperatorId unmatched = none<OperatorId>;
};

[[nodiscard]] Renumbered renumber(const Model& compiled, const program::Program& program,
                                  const analyse::Analysis& analysis, const Model& source, const Ties& ties);

} // namespace weir::match
