#pragma once

#include "analyse/analysis.h"
#include "match/fingerprints.h"

namespace weir::match {

enum class NodeId : std::int32_t {};

/// Something in a compiled file that reads or makes data.
struct FileNode {
    enum class Kind { Kernels, Copy, Cpu, Input, Output };

    Kind kind = Kind::Copy;
    int subgraph = 0;
    program::OperationId operation = none<program::OperationId>; ///< The inferred one that it is, or is part of.
    std::vector<int> steps;                                      ///< Its kernels.
    const program::Kernel* kernel = nullptr; ///< The first of its stripes and depth slices that has an output.
    Extent size;                             ///< Of all that its kernels write.
    WeightFacts weights;
    OperatorId cpuOperator = none<OperatorId>; ///< In the file.
    TensorId end = none<TensorId>;             ///< In the file: the input or output of a subgraph that it is.
    std::set<NodeId> producers;
    std::set<NodeId> consumers;
};

/// Node n is the analysis's operation n. After those come the CPU's operators, the ends, and the further parts of any
/// operation whose depth slices turn out to have the weights of different operators.
using FileGraph = IdVector<NodeId, FileNode>;

/// Replays the addresses byte by byte, so that a node's producers are exactly those whose results it reads. The graph
/// points into `program`. Refuses a file of absurd size, as require() does.
[[nodiscard]] FileGraph traceFile(const Model& compiled, const program::Program& program,
                                  const analyse::Analysis& analysis, const WeightIndex& weights, const Task& task);

} // namespace weir::match
