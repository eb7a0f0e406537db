#pragma once

#include "model/model.h"

#include <span>

namespace weir::match {

/// Operators that compilers make the same sorts of kernel for.
enum class Family {
    Filter, ///< Convolutions and matrix products.
    Lstm,
    Pool,
    Arithmetic, ///< ADD, SUB, MUL, MINIMUM and MAXIMUM, for each of which there is a kernel.
    Formula,    ///< Other elementwise operators with several operands.
    Function,   ///< Elementwise, with one operand.
    Sum,
    Extremum,
    Softmax,
    Resize,
    Movement,
    Reshape,
    Other,
};

/// Whether it may be computed as the sum of its positive and negative parts.
[[nodiscard]] constexpr bool isBySigns(OpCode code)
{
    return code == OpCode::LeakyRelu || code == OpCode::Prelu;
}

struct SourceOperator {
    Family family = Family::Other;
    int subgraph = 0;
    bool isConstant = false;  ///< Its result does not depend on the model's inputs.
    bool isPointwise = false; ///< Each result is a function of one element of one tensor, so a table can do it.
    bool mayVanish = false;   ///< It may have no commands of its own.
    /// Its result is a float, or is combined with another function of the same tensor. A table would not end here.
    bool isInsideTable = false;
    bool needsCopies = false; ///< Though it computes, or only reshapes, compilers often move data for it.
    bool hasConstantOperand = false;
    std::int64_t mostElements = 0; ///< Of its feature maps.
    int widestElement = 1;         ///< In bytes, of its integer feature maps.
};

/// An operator, or else a tensor: what a node of a compiled file may be tied to.
enum class VertexId : std::int32_t {};

/// A source model's dataflow, and what a compiler may make of each operator.
class SourceGraph {
public:
    enum class Direction { Downstream, Upstream };

    /// The model must outlive this.
    explicit SourceGraph(const Model& model);

    [[nodiscard]] const Model& model() const { return m_model; }
    [[nodiscard]] const SourceOperator& operator[](OperatorId id) const { return m_operators[id]; }

    [[nodiscard]] static VertexId vertexOf(OperatorId id) { return VertexId{indexOf(id)}; }
    [[nodiscard]] VertexId vertexOf(TensorId id) const { return VertexId{m_operators.count() + indexOf(id)}; }

    /// None if the vertex is of the other kind.
    [[nodiscard]] OperatorId operatorAt(VertexId vertex) const;
    [[nodiscard]] TensorId tensorAt(VertexId vertex) const;

    /// None unless an operator makes the tensor, and just one reads it.
    [[nodiscard]] OperatorId soleProducerOf(TensorId id) const;

    /// Marks what can take data straight from one of `starts`, or give it to one, because all between may vanish.
    [[nodiscard]] IdVector<VertexId, bool> neighboursOf(std::span<const VertexId> starts, Direction direction) const;

    /// The operators on which `outputs` depend, if `inputs` are given.
    [[nodiscard]] std::vector<OperatorId> operatorsBetween(const std::vector<TensorId>& inputs,
                                                           const std::vector<TensorId>& outputs) const;

private:
    void addOperator(OperatorId id);
    void markInsidesOfTables(OperatorId id);
    [[nodiscard]] bool needsCopies(OperatorId id) const;

    const Model& m_model;
    IdVector<OperatorId, SourceOperator> m_operators;
    IdVector<VertexId, std::vector<VertexId>> m_next;
    IdVector<VertexId, std::vector<VertexId>> m_previous;
    IdVector<TensorId, TensorId> m_roots; ///< What each is a pointwise function of, or itself; none for a constant.
};

} // namespace weir::match
