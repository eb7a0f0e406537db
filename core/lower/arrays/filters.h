#pragma once

#include "lower/arrays/graph_names.h"

namespace weir::lower {

[[nodiscard]] inline weights::SharedFilter shareFilter(weights::Filter filter)
{
    return std::make_shared<const weights::Filter>(std::move(filter));
}

/// Makes a kernel with a filter compute these of its output channels, in this order.
void pickOutputChannels(Compute& kernel, const std::vector<int>& channels);

/// The filter for an input of `depth` channels, among which its own inputs lie at `places`.
[[nodiscard]] weights::Filter spreadOver(const weights::Filter& filter, const std::vector<int>& places, int depth);

/// Whether some int16 input would overflow a sum of 32 bits.
[[nodiscard]] bool mayOverflowNarrowSums(const weights::Filter& filter);

} // namespace weir::lower
