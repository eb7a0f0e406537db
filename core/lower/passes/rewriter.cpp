#include "lower/passes/rewriter.h"

#include <algorithm>

namespace weir::lower {
namespace {

void mergeIndices(std::vector<int>& into, const std::vector<int>& from)
{
    for (const int index : from) {
        if (const auto place = std::ranges::lower_bound(into, index); place == into.end() || *place != index) {
            into.insert(place, index);
        }
    }
}

} // namespace

Rewriter::Rewriter(WorkingGraph& edited) : graph(edited), uses(usesOf(edited))
{
    for (const WorkingOperation& operation : graph.operations) {
        Bytes bytes = 0;
        for (const auto& values : {readsOf(operation), writesOf(operation)}) {
            for (const ValueId id : values) {
                const Value& value = graph.values[id];
                bytes += value.constant || value.tensors.empty() ? 0 : value.bytes;
            }
        }
        largestOperation = std::max(largestOperation, bytes);
    }
}

void Rewriter::remove(int index, ValueId from, ValueId to)
{
    std::erase(uses[readsOf(graph.operations[index]).front()].readers, index);
    std::erase(uses[writesOf(graph.operations[index]).front()].writers, index);
    graph.operations[index].work = {};
    mergeIndices(uses[to].readers, std::exchange(uses[from].readers, {}));
    mergeIndices(uses[to].writers, std::exchange(uses[from].writers, {}));
    std::ranges::copy(std::exchange(graph.values[from].tensors, {}), std::back_inserter(graph.values[to].tensors));
}

} // namespace weir::lower
