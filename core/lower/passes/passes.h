#pragma once

#include "base/task.h"
#include "lower/arrays/working_graph.h"

#include <span>

/// What turns the operations of single operators into a good graph. All keep the results bit for bit.
namespace weir::lower {

struct Pass {
    std::string_view name;
    void (*run)(WorkingGraph&, const Task&);
};

/// All of those below, in the order in which they run.
[[nodiscard]] std::span<const Pass> passes();

/// Drops the operations that lead to no output, no state and no side effect.
void dropDeadOperations(WorkingGraph& graph, const Task& task);

/// Fuses each move into its neighbours where it can, by the rewrites of rewriter.h.
void removeMoves(WorkingGraph& graph, const Task& task);

/// Turns the moves that are left into kernels, apart from those that a DMA can do.
void movesToKernels(WorkingGraph& graph, const Task& task);

/// Removes a convolution that only picks channels, by changing the weights of the convolution before it or of those
/// after it.
void foldChannelPicks(WorkingGraph& graph, const Task& task);

/// Sorts each subgraph's operations into as few runs on the NPU as their dependencies allow.
void orderForFewRegions(WorkingGraph& graph, const Task& task);

/// Gives kernels without a window the height and width that their neighbours have, or that fill blocks best.
void choosePixelGrids(WorkingGraph& graph, const Task& task);

/// Lets a shallow kernel without a window see each row as fewer, deeper pixels, since depth is worked in groups.
void deepenShallowKernels(WorkingGraph& graph, const Task& task);

/// On an NPU with pools that sum, uses those for copies and for filters of ones, and settles its operands' sides, its
/// accumulators and the pairs of types that it lacks.
void fitArithmetic(WorkingGraph& graph, const Task& task);

/// On an NPU that is told how to rearrange an output, adds copies wherever it cannot follow a view's strides.
void fitStrides(WorkingGraph& graph, const Task& task);

} // namespace weir::lower
