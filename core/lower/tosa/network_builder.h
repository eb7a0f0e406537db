#pragma once

#include "lower/tensor_builder.h"
#include "lower/tosa/rescaling.h"

#include <functional>

namespace weir::lower::tosa {

/// A TensorBuilder that has a tensor lowered only once something asks for it, so that one inside a pattern never is;
/// and that chooses layouts so that few bytes are transposed.
class NetworkBuilder : public TensorBuilder {
public:
    /// Defines a tensor, for the layer that it is given unless the tensor has its own.
    using Lowerer = std::function<void(TensorId, OperatorId)>;

    NetworkBuilder(const Network& network, WorkingGraph& graph, Lowerer lowerer);

    /// Lowers the node that makes a tensor, unless that has been done.
    void make(TensorId id);

    [[nodiscard]] Array operand(TensorId id, int zeroPoint = 0);

    /// The layout of a result of these parts or operands in which they and its readers need the fewest transpositions.
    [[nodiscard]] DimensionOrder orderFor(TensorId result, const std::vector<Array>& parts) const;

    /// The operands of an elementwise node. Those that do not lie as its result should are transposed, once for all
    /// that need it.
    [[nodiscard]] std::vector<Array> inOneOrder(TensorId result, std::vector<Array> operands);

    /// A view of a tensor, or a copy if it has several readers that would each transpose it.
    [[nodiscard]] Array forAllReaders(TensorId id, const Array& view);

private:
    [[nodiscard]] Array inOrder(const Array& array, const DimensionOrder& order);

    const Network& m_network;
    Lowerer m_lowerer;
    IdVector<TensorId, bool> m_isMade;
    IdVector<TensorId, std::vector<DimensionOrder>> m_wanted;
};

} // namespace weir::lower::tosa
