#include "lower/tensor_builder.h"

#include <algorithm>
#include <set>

namespace weir::lower {
namespace {

Array arrayOver(ValueId value, const Tensor& tensor)
{
    return denseArray(value, tensor.shape, std::max(1, bitsOf(tensor.type) / 8), formatOf(tensor));
}

} // namespace

ElementFormat formatOf(const Tensor& tensor)
{
    // The runtimes see no zero point in a feature map that has one for each channel.
    const int zero = tensor.quantisation.scales.size() == 1 ? tensor.zeroPoint() : 0;
    switch (tensor.type) {
    case DataType::Int8: return {program::ElementType::Int8, zero};
    case DataType::UInt8: return {program::ElementType::UInt8, zero};
    case DataType::Int16: return {program::ElementType::Int16, zero};
    case DataType::Int32: return plainInt32;
    default: return bitsOf(tensor.type) == 8 ? ElementFormat{program::ElementType::UInt8, 0} : plainInt16;
    }
}

TensorBuilder::TensorBuilder(const Model& model, WorkingGraph& graph)
    : Builder(graph), m_model(model), m_arrays(model.tensors.size()), m_exposed(model.tensors.size(), none<ValueId>),
      m_definers(model.tensors.size(), none<OperatorId>), m_readers(model.tensors.size())
{
    const auto count = [&](const std::vector<TensorId>& tensors) {
        for (const TensorId id : std::set(tensors.begin(), tensors.end())) {
            if (exists(id)) {
                ++m_readers[id];
            }
        }
    };
    count(model.allOutputs());
    for (const Operator& op : model.operators) {
        if (op.code != OpCode::Shape && op.code != OpCode::Rank) {
            count(op.inputs);
        }
    }
}

TensorBuilder TensorBuilder::over(const Model& madeUp)
{
    TensorBuilder inner(madeUp, graph());
    inner.begin(operators());
    inner.m_namesTensors = false;
    return inner;
}

void TensorBuilder::nameTensor(ValueId value, TensorId id)
{
    if (m_namesTensors) {
        graph().values[value].tensors.push_back(id);
    }
    if (m_readers[id] > 1) {
        noteSeveralReaders(value);
    }
}

bool TensorBuilder::isPassedOn(TensorId id) const
{
    return exists(m_definers[id]) && m_readers[id] == 1;
}

Array TensorBuilder::arrayOf(TensorId id)
{
    const Tensor& tensor = m_model.tensors[id];
    if (!m_arrays[id] && tensor.isConstant()) {
        m_arrays[id] = arrayOver(graph().addConstant(tensor.data), tensor);
        nameTensor(m_arrays[id]->value, id);
    } else if (!m_arrays[id]) {
        expose(id);
    }
    return *m_arrays[id];
}

void TensorBuilder::define(TensorId id, const Array& array)
{
    const Tensor& tensor = m_model.tensors[id];
    m_arrays[id] = array.reshaped(tensor.shape).as(formatOf(tensor));
    m_definers[id] = operators().front();
    nameTensor(array.value, id);
    if (!array.isDense()) {
        noteRearrangement(array);
    }
}

Array TensorBuilder::produce(TensorId id, const std::vector<int>& order)
{
    const Tensor& tensor = m_model.tensors[id];
    m_arrays[id] = allocateLike(arrayOver(none<ValueId>, tensor), tensor.shape, order);
    m_definers[id] = operators().front();
    nameTensor(m_arrays[id]->value, id);
    return *m_arrays[id];
}

ValueId TensorBuilder::expose(TensorId id)
{
    const Tensor& tensor = m_model.tensors[id];
    if (exists(m_exposed[id]) || tensor.isConstant() || tensor.bytes() <= 0) {
        return m_exposed[id];
    }
    m_exposed[id] =
        graph().values.add({.bytes = tensor.bytes(), .isState = tensor.isVariable, .exposedAs = id, .tensors = {id}});
    const Array exposed = arrayOver(m_exposed[id], tensor);
    if (m_arrays[id]) {
        copyFor(m_definers[id], *m_arrays[id], exposed);
    } else {
        m_arrays[id] = exposed;
    }
    return m_exposed[id];
}

void TensorBuilder::callCpu(const Operator& op)
{
    const auto exposeAll = [&](const std::vector<TensorId>& tensors) {
        std::vector<ValueId> values;
        for (const TensorId id : tensors) {
            const ValueId value = exists(id) ? expose(id) : none<ValueId>;
            if (exists(value) && std::ranges::find(values, value) == values.end()) {
                values.push_back(value);
            }
        }
        return values;
    };
    CpuCall call{exposeAll(op.inputs), exposeAll(op.outputs)};
    graph().operations.push_back({std::move(call), operators()});
}

void TensorBuilder::exposeInterface(const std::vector<TensorId>& tensors, bool Value::* flag)
{
    for (const TensorId id : tensors) {
        if (const ValueId value = expose(id); exists(value)) {
            graph().values[value].*flag = true;
        }
    }
}

} // namespace weir::lower
