#include "lower/tosa/network_builder.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

/// -1 if no dimension is longer than 1.
int innermostOf(const Shape& shape, const DimensionOrder& order)
{
    const auto last = std::find_if(order.rbegin(), order.rend(), [&](int dimension) { return shape[dimension] > 1; });
    return last == order.rend() ? -1 : *last;
}

/// Other changes of order are cheap, or are only strides.
bool changesInnermost(const Shape& shape, const DimensionOrder& from, const DimensionOrder& to)
{
    return innermostOf(shape, from) != innermostOf(shape, to);
}

} // namespace

NetworkBuilder::NetworkBuilder(const Network& network, WorkingGraph& graph, Lowerer lowerer)
    : TensorBuilder(network.model, graph), m_network(network), m_lowerer(std::move(lowerer)),
      m_isMade(network.model.tensors.size()), m_wanted(wantedOrdersOf(network))
{
}

void NetworkBuilder::make(TensorId id)
{
    if (m_network.producerOf(id) && !m_isMade[id]) {
        m_isMade[id] = true;
        std::vector<OperatorId> current = operators();
        m_lowerer(id, current.front());
        begin(std::move(current));
    }
}

Array NetworkBuilder::operand(TensorId id, int zeroPoint)
{
    make(id);
    const Array array = arrayOf(id);
    return array.as({array.format.type, zeroPoint});
}

DimensionOrder NetworkBuilder::orderFor(TensorId result, const std::vector<Array>& parts) const
{
    const Shape& shape = m_network.tensor(result).shape;
    std::vector<std::pair<Shape, DimensionOrder>> layouts;
    for (const Array& part : parts) {
        if (!constantOf(part)) {
            layouts.emplace_back(part.shape, memoryOrderOf(part));
        }
    }
    // Of orders that are as good, that of the largest part comes first.
    std::ranges::stable_sort(layouts, std::greater<>(), [](const auto& layout) { return elementsOf(layout.first); });
    std::vector<DimensionOrder> candidates;
    for (const auto& [own, order] : layouts) {
        if (std::ranges::count(candidates, order) == 0) {
            candidates.push_back(order);
        }
    }
    candidates.insert(candidates.end(), m_wanted[result].begin(), m_wanted[result].end());
    const auto transposedElements = [&](const DimensionOrder& order) {
        std::int64_t total = 0;
        for (const auto& [own, from] : layouts) {
            total += changesInnermost(own, from, order) ? elementsOf(own) : 0;
        }
        for (const DimensionOrder& wanted : m_wanted[result]) {
            total += changesInnermost(shape, order, wanted) ? elementsOf(shape) : 0;
        }
        return total;
    };
    return candidates.empty() ? memoryOrderOf(parts.front()) : std::ranges::min(candidates, {}, transposedElements);
}

Array NetworkBuilder::inOrder(const Array& array, const DimensionOrder& order)
{
    if (constantOf(array) || array.repeats() || !dimensionsOf(array) ||
        !changesInnermost(array.shape, memoryOrderOf(array), order)) {
        return array;
    }
    DimensionOrder back(order.size());
    for (int position = 0; position < std::ssize(order); ++position) {
        back[order[position]] = position;
    }
    return transposed(packed(transposed(array, order)), back);
}

std::vector<Array> NetworkBuilder::inOneOrder(TensorId result, std::vector<Array> operands)
{
    const DimensionOrder order = orderFor(result, operands);
    for (Array& each : operands) {
        each = inOrder(each, order);
    }
    return operands;
}

Array NetworkBuilder::forAllReaders(TensorId id, const Array& view)
{
    const std::vector<DimensionOrder>& wanted = m_wanted[id];
    return m_network.readers[id] > 1 && wanted.size() == 1 ? inOrder(view, wanted.front()) : view;
}

} // namespace weir::lower::tosa
