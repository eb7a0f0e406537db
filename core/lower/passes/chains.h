#pragma once

#include "lower/arrays/graph_names.h"

#include <optional>

namespace weir::lower {

/// Makes each elementwise kernel a link of the kernel whose result it alone reads, as far as the NPU allows. The chain
/// runs where its last link did. Nothing if no chain forms.
///
///     CONV -> x -> ADD(x, skip) -> y   becomes   CONV | ADD(skip) -> y
[[nodiscard]] std::optional<Graph> withChains(const Graph& graph, const Capabilities& capabilities,
                                              const Avoidance& avoidance);

/// Whether the network without its chains is worth a search too. A chain overlaps no other kernel and takes more words,
/// which tells in thin stripes; and has no stripes at all where those are avoided.
[[nodiscard]] bool mayLoseByChains(const Graph& chained, const Avoidance& avoidance);

/// Whether a convolution whose columns were unfolded heads a long chain. The links' time then hides the MACs that
/// unfolding saves, and leaves only its cost.
[[nodiscard]] bool chainsUnfoldedColumns(const Graph& chained);

} // namespace weir::lower
