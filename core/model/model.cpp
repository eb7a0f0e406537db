#include "model/model.h"

#include <algorithm>
#include <limits>

namespace weir {
namespace {

template <TypedId Id>
int subgraphHolding(const Model& model, Id id, IdRange<Id> Subgraph::* range)
{
    const auto firstOf = [&](const Subgraph& graph) { return (graph.*range).first; };
    const auto next = std::ranges::upper_bound(model.furtherSubgraphs, indexOf(id), {}, firstOf);
    return static_cast<int>(next - model.furtherSubgraphs.begin());
}

std::vector<TensorId> joinedEnds(const Model& model, std::vector<TensorId> Subgraph::* role)
{
    std::vector<TensorId> ids = model.subgraph(0).*role;
    for (const Subgraph& graph : model.furtherSubgraphs) {
        ids.insert(ids.end(), (graph.*role).begin(), (graph.*role).end());
    }
    return ids;
}

/// An index that was out of its subgraph's range stays so, for validation to find.
void shiftIndices(std::vector<TensorId>& ids, int distance)
{
    for (TensorId& id : ids) {
        if (indexOf(id) >= 0) {
            id = TensorId{std::min(indexOf(id), std::numeric_limits<int>::max() - distance) + distance};
        }
    }
}

} // namespace

Subgraph Model::subgraph(int index) const
{
    if (index > 0) {
        return furtherSubgraphs[index - 1];
    }
    if (furtherSubgraphs.empty()) {
        return {tensors.ids(), operators.ids(), inputs, outputs, signatureKey};
    }
    const Subgraph& next = furtherSubgraphs.front();
    return {{next.tensors.first}, {next.operators.first}, inputs, outputs, signatureKey};
}

int Model::subgraphOf(OperatorId id) const
{
    return subgraphHolding(*this, id, &Subgraph::operators);
}

int Model::subgraphOf(TensorId id) const
{
    return subgraphHolding(*this, id, &Subgraph::tensors);
}

std::vector<TensorId> Model::allInputs() const
{
    return joinedEnds(*this, &Subgraph::inputs);
}

std::vector<TensorId> Model::allOutputs() const
{
    return joinedEnds(*this, &Subgraph::outputs);
}

int Model::addSubgraph(Model graph)
{
    const int firstTensor = tensors.count();
    shiftIndices(graph.inputs, firstTensor);
    shiftIndices(graph.outputs, firstTensor);
    furtherSubgraphs.push_back({{graph.tensors.count(), firstTensor},
                                {graph.operators.count(), operators.count()},
                                std::move(graph.inputs),
                                std::move(graph.outputs),
                                std::move(graph.signatureKey)});
    std::ranges::move(graph.tensors, std::back_inserter(tensors));
    for (Operator& op : graph.operators) {
        for (auto* ids : {&op.inputs, &op.outputs, &op.intermediates}) {
            shiftIndices(*ids, firstTensor);
        }
        operators.add(std::move(op));
    }
    return subgraphCount() - 1;
}

} // namespace weir
