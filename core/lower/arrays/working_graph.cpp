#include "lower/arrays/working_graph.h"

#include <algorithm>

namespace weir::lower {

Bytes Move::bytes() const
{
    Bytes total = elementBytes;
    for (const Loop& axis : nest) {
        total *= axis.size;
    }
    return total;
}

void WorkingOperation::absorb(const std::vector<OperatorId>& others)
{
    for (const OperatorId other : others) {
        if (std::ranges::find(operators, other) == operators.end()) {
            operators.push_back(other);
        }
    }
}

bool WorkingGraph::keepsPlaces(const Move& move) const
{
    const auto keepsOrder = [](const Loop& axis) { return axis.strides[Input] == axis.strides[Output]; };
    return move.bytes() == values[move.source].bytes && move.bytes() == values[move.destination].bytes &&
           std::ranges::all_of(move.nest, keepsOrder);
}

ValueId WorkingGraph::addConstant(SharedBlob bytes)
{
    const auto size = static_cast<Bytes>(bytes->size());
    return values.add({.bytes = size, .constant = std::move(bytes)});
}

View WorkingGraph::addValueLike(View view)
{
    view.offset = view.strideC = 0;
    view.strideX = Bytes{view.size.depth} * program::bytesOf(view.type);
    view.strideY = view.strideX * view.size.width;
    view.value = values.add({.bytes = view.strideY * view.size.height});
    return view;
}

void WorkingGraph::eraseRemoved()
{
    std::erase_if(operations, [](const WorkingOperation& operation) {
        return std::holds_alternative<std::monostate>(operation.work);
    });
}

std::vector<ValueId> readsOf(const WorkingOperation& operation)
{
    if (const auto* compute = std::get_if<Compute>(&operation.work)) {
        return graph::valuesOf(compute->inputs);
    }
    if (const auto* move = std::get_if<Move>(&operation.work)) {
        return {move->source};
    }
    if (const auto* copy = std::get_if<Copy>(&operation.work)) {
        return graph::readsOf(*copy);
    }
    const auto* call = std::get_if<CpuCall>(&operation.work);
    return call ? call->inputs : std::vector<ValueId>{};
}

std::vector<ValueId> writesOf(const WorkingOperation& operation)
{
    if (const auto* compute = std::get_if<Compute>(&operation.work)) {
        return {compute->output.value};
    }
    if (const auto* move = std::get_if<Move>(&operation.work)) {
        return {move->destination};
    }
    if (const auto* copy = std::get_if<Copy>(&operation.work)) {
        return {copy->destination};
    }
    const auto* call = std::get_if<CpuCall>(&operation.work);
    return call ? call->outputs : std::vector<ValueId>{};
}

IdVector<ValueId, Uses> usesOf(const WorkingGraph& graph)
{
    IdVector<ValueId, Uses> uses(graph.values.size());
    const auto note = [](std::vector<int>& operations, int index) {
        if (operations.empty() || operations.back() != index) {
            operations.push_back(index);
        }
    };
    for (int index = 0; index < std::ssize(graph.operations); ++index) {
        for (const ValueId value : readsOf(graph.operations[index])) {
            note(uses[value].readers, index);
        }
        for (const ValueId value : writesOf(graph.operations[index])) {
            note(uses[value].writers, index);
        }
    }
    return uses;
}

} // namespace weir::lower
