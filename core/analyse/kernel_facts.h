#pragma once

#include "analyse/analysis.h"
#include "analyse/operator_facts.h"

/// How a layer's kernels are set up, and what that costs. A layer of several is described by its longest.
namespace weir::analyse {

/// Block, traversal, stripes and weights: those that it has.
[[nodiscard]] std::vector<Fact> kernelFactsOf(const Analysis& analysis, const program::Program& program,
                                              const Target& target, LayerId layer);

/// What leaves MACs idle even with instant memory, a sentence each, such as "3 of 8 input lanes are used."
[[nodiscard]] std::vector<std::string> macLimitsOf(const Analysis& analysis, const program::Program& program,
                                                   const Target& target, LayerId layer);

} // namespace weir::analyse
