#include "model/operands.h"

#include "base/invariant.h"
#include "model/limits.h"

#include <algorithm>

namespace weir {

const Tensor& Operands::input(int position) const
{
    require(has(position), "input {} is missing", position);
    return m_graph.tensors[m_op.inputs[position]];
}

const Tensor& Operands::output(int position) const
{
    require(position < outputCount(), "output {} is missing", position);
    return m_graph.tensors[m_op.outputs[position]];
}

BlobView Operands::bytes(int position) const
{
    ensure(knows(position), "the value of an operand is not known");
    return m_values ? (*m_values)[position] : BlobView(*input(position).data);
}

std::vector<std::int64_t> Operands::integers(int position) const
{
    const Tensor& tensor = input(position);
    require(isInteger(tensor.type), "input {} is {}, where integers are needed", position, nameOf(tensor.type));
    return integersOf(bytes(position), tensor.type, tensor.elements());
}

std::vector<float> Operands::floats(int position) const
{
    const DataType type = input(position).type;
    require(type == DataType::Float32, "input {} is {}, where float32 is needed", position, nameOf(type));
    return floatsOf(bytes(position));
}

std::vector<int> Operands::parameters(int position, std::optional<int> count) const
{
    const std::int64_t elements = input(position).elements();
    require(elements == count.value_or(elements), "input {} has {} values, where {} are needed", position, elements,
            count.value_or(0));
    require(count || elements <= limits::parameters, "input {} has {} values, and Weir's limit is {}", position,
            elements, limits::parameters);
    std::vector<int> values;
    for (const std::int64_t value : integers(position)) {
        values.push_back(static_cast<int>(rangeOf(DataType::Int32).clamp(value)));
    }
    return values;
}

int Operands::resolveAxis(int axis, std::size_t rank)
{
    const int count = static_cast<int>(rank);
    require(axis >= -count && axis < count, "it names axis {} of a tensor with {} axes", axis, rank);
    return axis < 0 ? axis + count : axis;
}

bool Operands::hasOpaqueTensor() const
{
    const auto isOpaque = [&](TensorId id) {
        return exists(id) && (m_graph.tensors[id].isOpaque || !m_graph.tensors[id].hasKnownShape());
    };
    return std::any_of(m_op.inputs.begin(), m_op.inputs.end(), isOpaque) ||
           std::any_of(m_op.outputs.begin(), m_op.outputs.end(), isOpaque);
}

} // namespace weir
