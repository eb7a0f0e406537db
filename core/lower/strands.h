#pragma once

#include "lower/builder.h"

#include <functional>

namespace weir::lower {

/// Evenly spaced outputs along one axis that come from evenly spaced inputs.
struct Strand {
    Run output;
    Run input; ///< Its step may be 0 or negative.
};

/// Covers a list of input positions, one for each output, with few strands. `mayJoin` says whether two outputs may
/// follow each other in one.
[[nodiscard]] std::vector<Strand> strandsOf(const std::vector<int>& positions,
                                            const std::function<bool(int, int)>& mayJoin = {});

/// The array with these positions along one dimension: a view if there is one, and otherwise a copy.
[[nodiscard]] Array gathered(Builder& builder, const Array& array, int dimension, const std::vector<int>& positions);

/// The same for a single run, which may go backwards.
[[nodiscard]] Array taken(Builder& builder, const Array& array, int dimension, Run run);

} // namespace weir::lower
