#pragma once

#include "model/tosa.h"

namespace weir::lower::tosa {

using weir::tosa::Attributes;
using weir::tosa::isWide;
using weir::tosa::Node;
using weir::tosa::Op;

/// The nodes of a model's layers as one graph, in which patterns are found by data flow. It differs from the file:
///
/// - Equal nodes with equal inputs are one, and those that lead to no output are gone.
/// - Only narrow data are reshaped, transposed or sliced, wherever the RESCALE before or after can change places.
/// - Constants of 4 bits have 8.
struct Network {
    Model model; ///< Without operators. It has the source's tensors, and then some of its own.
    std::vector<Node> nodes;
    IdVector<TensorId, OperatorId> layers; ///< That of the node that makes it. None if that is in several.
    IdVector<TensorId, int> producers;     ///< The position of that node, or -1.
    IdVector<TensorId, int> readers;       ///< The nodes that read it, and one more for an output.

    explicit Network(const Model& source);

    [[nodiscard]] const Tensor& tensor(TensorId id) const { return model.tensors[id]; }

    /// Null for an input or a constant.
    [[nodiscard]] const Node* producerOf(TensorId id) const
    {
        return producers[id] < 0 ? nullptr : &nodes[producers[id]];
    }
};

/// For each tensor, bounds on its values. Those of a constant are known only if an elementwise node reads it.
[[nodiscard]] IdVector<TensorId, ValueRange> valueRangesOf(const Network& network);

/// A tensor's dimensions, from the outermost in memory to the innermost.
using DimensionOrder = std::vector<int>;

/// For each tensor, the different orders in which the nodes after it would like to find it.
[[nodiscard]] IdVector<TensorId, std::vector<DimensionOrder>> wantedOrdersOf(const Network& network);

} // namespace weir::lower::tosa
