#include "lower/passes/passes.h"

#include <algorithm>

namespace weir::lower {

void dropDeadOperations(WorkingGraph& graph, const Task& task)
{
    IdVector<ValueId, bool> isNeeded;
    for (const Value& value : graph.values) {
        isNeeded.push_back(value.isOutput || value.isState);
    }
    for (auto index = std::ssize(graph.operations) - 1; index >= 0; --index) {
        task.checkpoint();
        WorkingOperation& operation = graph.operations[index];
        const bool isCall = std::holds_alternative<CpuCall>(operation.work);
        if (std::ranges::any_of(writesOf(operation), [&](ValueId id) -> bool { return isNeeded[id]; }) ||
            (isCall && graph.sources[operation.operators.front()].mustRun)) {
            for (const ValueId id : readsOf(operation)) {
                isNeeded[id] = true;
            }
        } else {
            operation.work = {};
        }
    }
    graph.eraseRemoved();
}

} // namespace weir::lower
