#include "lower/builder.h"

#include "base/invariant.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir::lower {
namespace {

Axes denseAxes(const Shape& shape, int elementBytes, const std::vector<int>& order)
{
    Axes axes(shape.size());
    Bytes stride = elementBytes;
    for (int i = static_cast<int>(shape.size()) - 1; i >= 0; --i) {
        const int dimension = order.empty() ? i : order[i];
        axes[dimension] = {shape[dimension], stride};
        stride *= shape[dimension];
    }
    return merged(axes);
}

bool sameElements(const Array& a, const Array& b)
{
    return a.value == b.value && a.offset == b.offset && a.axes == b.axes && a.elementBytes == b.elementBytes;
}

/// A type whose bytes are those of an array's elements.
DataType storageOf(const Array& array)
{
    constexpr std::array types{DataType::Int8, DataType::Int16, DataType::Int32, DataType::Int64};
    return types[std::countr_zero(static_cast<unsigned>(array.elementBytes))];
}

bool hasFixedSize(const Tensor& tensor)
{
    return tensor.bytes() > 0;
}

} // namespace

Format formatOf(const Tensor& tensor)
{
    // The runtimes see no zero point in a feature map that has one for each channel.
    const int zero = tensor.quantisation.scales.size() == 1 ? tensor.zeroPoint() : 0;
    switch (tensor.type) {
    case DataType::Int8: return {program::ElementType::Int8, zero};
    case DataType::UInt8: return {program::ElementType::UInt8, zero};
    case DataType::Int16: return {program::ElementType::Int16, zero};
    case DataType::Int32: return plainInt32;
    default: return bitsOf(tensor.type) == 8 ? Format{program::ElementType::UInt8, 0} : plainInt16;
    }
}

Builder::Builder(const Model& graph, const Request& request, Draft& draft)
    : m_graph(graph), m_request(request), m_draft(draft), m_arrays(graph.tensors.size()),
      m_exposed(graph.tensors.size(), none<ValueId>), m_definers(graph.tensors.size(), none<OperatorId>),
      m_readers(graph.tensors.size())
{
    const auto count = [&](const std::vector<TensorId>& tensors) {
        for (const TensorId id : std::set(tensors.begin(), tensors.end())) {
            if (exists(id)) {
                ++m_readers[id];
            }
        }
    };
    count(graph.allOutputs());
    for (const Operator& op : graph.operators) {
        if (op.code != OpCode::Shape && op.code != OpCode::Rank) {
            count(op.inputs);
        }
    }
}

Builder Builder::over(const Model& madeUp)
{
    Builder inner(madeUp, m_request, m_draft);
    inner.m_operators = m_operators;
    inner.m_namesTensors = false;
    return inner;
}

void Builder::nameTensor(ValueId value, TensorId id)
{
    if (m_namesTensors) {
        m_draft.values[value].tensors.push_back(id);
    }
}

bool Builder::isPassedOn(TensorId id) const
{
    return exists(m_definers[id]) && m_readers[id] == 1;
}

Array Builder::arrayOver(ValueId value, const Tensor& tensor) const
{
    const int elementBytes = std::max(1, bitsOf(tensor.type) / 8);
    return {value, 0, denseAxes(tensor.shape, elementBytes, {}), tensor.shape, elementBytes, formatOf(tensor)};
}

Array Builder::arrayOf(TensorId id)
{
    const Tensor& tensor = m_graph.tensors[id];
    if (!m_arrays[id] && tensor.isConstant()) {
        m_arrays[id] = arrayOver(m_draft.addConstant(tensor.data), tensor);
        nameTensor(m_arrays[id]->value, id);
    } else if (!m_arrays[id]) {
        expose(id);
    }
    return *m_arrays[id];
}

void Builder::define(TensorId id, const Array& array)
{
    const Tensor& tensor = m_graph.tensors[id];
    m_arrays[id] = array.reshaped(tensor.shape).as(formatOf(tensor));
    m_definers[id] = m_operators.front();
    nameTensor(array.value, id);
    if (!array.isDense()) {
        m_rearrangements.emplace(array.value, std::pair(array, m_operators.front()));
    }
}

Array Builder::produce(TensorId id, const std::vector<int>& order)
{
    const Tensor& tensor = m_graph.tensors[id];
    m_arrays[id] = allocateLike(arrayOver(none<ValueId>, tensor), tensor.shape, order);
    m_definers[id] = m_operators.front();
    nameTensor(m_arrays[id]->value, id);
    return *m_arrays[id];
}

ValueId Builder::expose(TensorId id)
{
    const Tensor& tensor = m_graph.tensors[id];
    if (exists(m_exposed[id]) || tensor.isConstant() || !hasFixedSize(tensor)) {
        return m_exposed[id];
    }
    m_exposed[id] =
        m_draft.values.add({.bytes = tensor.bytes(), .isState = tensor.isVariable, .exposedAs = id, .tensors = {id}});
    const Array exposed = arrayOver(m_exposed[id], tensor);
    if (m_arrays[id]) {
        auto current = std::exchange(m_operators, {m_definers[id]});
        m_operators = ownersOfCopy(*m_arrays[id]);
        move(*m_arrays[id], exposed);
        m_operators = std::move(current);
    } else {
        m_arrays[id] = exposed;
    }
    return m_exposed[id];
}

Array Builder::allocate(const Shape& shape, Format format, const std::vector<int>& order)
{
    return allocateLike({.elementBytes = program::bytesOf(format.type), .format = format}, shape, order);
}

Array Builder::allocateLike(const Array& model, const Shape& shape, const std::vector<int>& order)
{
    const ValueId value = m_draft.values.add({.bytes = elementsOf(shape) * model.elementBytes});
    return {value, 0, denseAxes(shape, model.elementBytes, order), shape, model.elementBytes, model.format};
}

Array Builder::constant(const std::vector<std::int64_t>& elements, const Shape& shape, Format format)
{
    Array array = allocate(shape, format);
    m_draft.allowance.spendBytes(8 * std::ssize(elements));
    m_draft.values[array.value].constant = share(bytesOf(elements, storageOf(array)));
    return array;
}

bool Builder::isWholeValue(const Array& array) const
{
    return array.isDense() && array.elements() * array.elementBytes == m_draft.values[array.value].bytes;
}

std::vector<OperatorId> Builder::ownersOfCopy(const Array& array) const
{
    for (auto [known, end] = m_rearrangements.equal_range(array.value); known != end; ++known) {
        if (sameElements(known->second.first, array)) {
            return {known->second.second};
        }
    }
    return {m_operators.front()};
}

Array Builder::packed(const Array& array, const std::vector<int>& order)
{
    const bool isRowMajor = std::ranges::is_sorted(order);
    for (auto [known, end] = m_packed.equal_range(array.value); isRowMajor && known != end; ++known) {
        if (sameElements(known->second.first, array)) {
            return known->second.second.reshaped(array.shape).as(array.format);
        }
    }
    Array copy = allocateLike(array, array.shape, order);
    if (const SharedBlob source = constantOf(array)) {
        m_draft.allowance.spendBytes(array.elements() * 2 * Bytes{sizeof(Bytes)});
        Blob bytes(m_draft.values[copy.value].bytes);
        const std::vector<Bytes> from = offsetsAlong(array.axes);
        const std::vector<Bytes> to = offsetsAlong(copy.axes);
        for (std::size_t i = 0; i < from.size(); ++i) {
            std::memcpy(&bytes[to[i]], &(*source)[array.offset + from[i]], array.elementBytes);
        }
        m_draft.values[copy.value].constant = share(std::move(bytes));
    } else {
        auto current = std::exchange(m_operators, ownersOfCopy(array));
        move(array, copy);
        m_operators = std::move(current);
    }
    // State changes, so a copy of it cannot serve twice.
    if (isRowMajor && !m_draft.values[array.value].isState) {
        m_packed.emplace(array.value, std::pair(array, copy));
    }
    return copy;
}

Array Builder::separable(const Array& array)
{
    return dimensionsOf(array) ? array : packed(array);
}

Array Builder::addressable(const Array& array)
{
    const auto strides = stridesOf(array);
    const bool suits = strides && !array.repeats() &&
                       (strides->empty() || strides->back().size == 1 || strides->back().stride == array.elementBytes);
    return suits ? array : packed(array);
}

void Builder::add(Compute compute)
{
    const bool accumulates =
        program::hasWeights(compute.arithmetic.kind) || program::sumsOverDepth(compute.arithmetic.kind);
    compute.arithmetic.wideAccumulators = accumulates && compute.input.type == program::ElementType::Int16;
    m_draft.allowance.spendOn(compute);
    m_draft.steps.push_back({std::move(compute), m_operators});
}

Move& Builder::move(const Array& from, const Array& to)
{
    ensure(from.elements() == to.elements() && from.elementBytes == to.elementBytes, "a move's ends are alike");
    auto lattice = latticeOf({to, from});
    if (!lattice) {
        return move(packed(from), to);
    }
    Move move{.source = from.value,
              .destination = to.value,
              .sourceOffset = from.offset,
              .destinationOffset = to.offset,
              .lattice = std::move(*lattice),
              .elementBytes = from.elementBytes,
              .isUnsigned = from.format.type == program::ElementType::UInt8};
    // The hardware can write backwards, but not read.
    for (JointAxis& axis : move.lattice) {
        if (axis.strides[Input] < 0) {
            move.sourceOffset += (axis.size - 1) * axis.strides[Input];
            move.destinationOffset += (axis.size - 1) * axis.strides[Output];
            axis.strides = {-axis.strides[Output], -axis.strides[Input]};
        }
    }
    m_draft.allowance.spendOnMove();
    m_draft.steps.push_back({std::move(move), m_operators});
    return std::get<Move>(m_draft.steps.back().work);
}

void Builder::fill(const Array& to, std::int64_t element)
{
    const Array source{.value = m_draft.addConstant(share(bytesOf(std::array{element}, storageOf(to)))),
                       .elementBytes = to.elementBytes,
                       .format = to.format};
    move(broadcast(source, to.shape), to);
}

void Builder::callCpu(const Operator& op)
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
    m_draft.steps.push_back({std::move(call), m_operators});
}

void Builder::noteBorder(const Array& whole, const Array& inner, const Shape& before, int fill)
{
    m_borders.emplace(whole.value, std::pair(whole, Bordered{inner, before, fill, m_operators.front()}));
}

std::optional<Bordered> Builder::borderOf(const Array& array) const
{
    const auto known = m_borders.find(array.value);
    const auto strides = stridesOf(array);
    if (known == m_borders.end() || !strides || array.elements() != known->second.first.elements()) {
        return std::nullopt;
    }
    const auto& [whole, bordered] = known->second;
    const Axes wholeStrides = *stridesOf(whole);
    const auto innerDimensions = dimensionsOf(bordered.inner);
    Bordered result{.fill = bordered.fill, .pad = bordered.pad};
    std::vector<Axes> dimensions;
    for (const Axis& axis : *strides) {
        const auto match = std::ranges::find(wholeStrides, axis) - wholeStrides.begin();
        if (axis.size > 1 && (match == whole.rank() || !innerDimensions)) {
            return std::nullopt;
        }
        dimensions.push_back(axis.size > 1 ? (*innerDimensions)[match] : Axes{});
        result.before.push_back(axis.size > 1 ? bordered.before[match] : 0);
    }
    result.inner = withDimensions(bordered.inner.as(array.format), dimensions);
    return result;
}

void Builder::noteDoubling(const Array& result, const Array& source)
{
    m_doublings.emplace(result.value, Doubled{result, source, m_operators.front()});
}

std::optional<Doubled> Builder::doublingOf(const Array& array) const
{
    const auto known = m_doublings.find(array.value);
    if (known == m_doublings.end() || !sameElements(known->second.result, array) ||
        known->second.result.shape != array.shape) {
        return std::nullopt;
    }
    return known->second;
}

} // namespace weir::lower
