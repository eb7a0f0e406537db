#pragma once

#include "match/file_graph.h"
#include "match/source_graph.h"

namespace weir::match {

/// How well a node suits an operator, by itself.
enum class Fit : std::uint8_t {
    Never,
    Incidental, ///< A copy, which any operator may need to put an operand in place.
    Possible,
    Usual,
    Telling, ///< It has a trait that few other operators would give it.
};

/// What Vela and Weir make of each kind of operator. All that it is given must outlive this.
class Forms {
public:
    Forms(const Model& compiled, const FileGraph& file, const SourceGraph& source, const WeightIndex& weights);

    [[nodiscard]] Fit fitOf(NodeId node, OperatorId op) const;

    /// Whether both ends of an edge can be parts of this operator.
    [[nodiscard]] bool mayStayWithin(NodeId producer, NodeId consumer, OperatorId op) const;

    /// Whether what `producer` gives `consumer` can be an operand of this operator, rather than a partial result.
    [[nodiscard]] bool mayEnter(NodeId producer, NodeId consumer, OperatorId op) const;

    /// Two tables over one tensor look like stripes of one operation, which is then larger than either operator.
    [[nodiscard]] bool isTooLarge(NodeId node, OperatorId op) const;

    /// Whether it has trained weights that no operator has.
    [[nodiscard]] bool hasForeignWeights(NodeId node) const;

private:
    /// What a node does, as far as its first kernel shows.
    enum class Work { None, Move, Rescale, Table, Filter, Product, Resize, Pool, Elementwise };

    [[nodiscard]] static Work workOf(const FileNode& node);
    void findFoldedPads();
    [[nodiscard]] Fit fitOfCpuOperator(const Operator& own, const Operator& op) const;
    [[nodiscard]] Fit fitOfMove(const FileNode& node, OperatorId id) const;
    [[nodiscard]] Fit fitOfFilter(NodeId node, OperatorId id) const;
    [[nodiscard]] Fit fitOfProduct(NodeId node, OperatorId id) const;
    [[nodiscard]] Fit fitOfArithmetic(NodeId node, OperatorId id) const;
    [[nodiscard]] Fit fitOfElementwise(NodeId node, OperatorId id) const;
    [[nodiscard]] bool followsTransposition(NodeId node) const;
    [[nodiscard]] bool hasWideOperand(OperatorId id) const;
    [[nodiscard]] bool isPartialResult(NodeId node, OperatorId id) const;
    [[nodiscard]] bool unfoldsFor(const FileNode& node, OperatorId id) const;

    const Model& m_compiled;
    const FileGraph& m_file;
    const SourceGraph& m_source;
    const WeightIndex& m_weights;
    IdVector<NodeId, Work> m_work;
    std::set<OperatorId> m_foldedPads; ///< Those that a convolution does by itself.
};

} // namespace weir::match
