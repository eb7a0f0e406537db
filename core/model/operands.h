#pragma once

#include "base/require.h"
#include "model/model.h"

#include <optional>

namespace weir {

/// One operator with its tensors, and the values of those inputs that are known.
///
/// Shape rules and kernels state their needs with require(), which leaves by an exception, so call them through
/// attempt().
class Operands {
public:
    /// Knows the values of constants.
    Operands(const Model& graph, const Operator& op) : m_graph(graph), m_op(op) {}

    /// Knows every value. `values` matches `op.inputs`, and must outlive this.
    Operands(const Model& graph, const Operator& op, const std::vector<BlobView>& values)
        : m_graph(graph), m_op(op), m_values(&values)
    {
    }

    [[nodiscard]] OpCode code() const { return m_op.code; }
    [[nodiscard]] const Options& options() const { return m_op.options; }
    [[nodiscard]] int inputCount() const { return static_cast<int>(m_op.inputs.size()); }
    [[nodiscard]] int outputCount() const { return static_cast<int>(m_op.outputs.size()); }
    [[nodiscard]] bool has(int position) const { return exists(m_op.input(position)); }
    [[nodiscard]] bool knows(int position) const { return input(position).isConstant() || m_values; }

    /// These require that the operand is there.
    [[nodiscard]] const Tensor& input(int position) const;
    [[nodiscard]] const Tensor& output(int position = 0) const;
    [[nodiscard]] const Shape& shape(int position) const { return input(position).shape; }

    /// These are for inputs that are known.
    [[nodiscard]] BlobView bytes(int position) const;
    [[nodiscard]] std::vector<std::int64_t> integers(int position) const;
    [[nodiscard]] std::vector<float> floats(int position) const;

    /// A list of sizes, positions or axes, cut to the range of an int. Without `count`, it must be short.
    [[nodiscard]] std::vector<int> parameters(int position, std::optional<int> count = {}) const;

    /// Counts a negative axis from the end, and requires that it exists.
    [[nodiscard]] static int resolveAxis(int axis, std::size_t rank);

    /// Whether only the runtime can read one of the tensors, or know its shape.
    [[nodiscard]] bool hasOpaqueTensor() const;

private:
    const Model& m_graph;
    const Operator& m_op;
    const std::vector<BlobView>* m_values = nullptr;
};

} // namespace weir
