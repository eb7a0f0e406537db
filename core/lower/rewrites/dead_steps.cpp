#include "lower/conditions.h"
#include "lower/rewrites/rewrites.h"

#include <algorithm>

namespace weir::lower {

void dropDeadSteps(Draft& draft, const Model& graph)
{
    IdVector<ValueId, bool> isNeeded;
    for (const Value& value : draft.values) {
        isNeeded.push_back(value.isOutput || value.isState);
    }
    const auto hasUnseenEffects = [&](const Operator& op) {
        const auto hasNoValue = [&](TensorId id) { return graph.tensors[id].bytes() == 0; };
        return isIndispensable(graph, op) || std::ranges::any_of(op.outputs, hasNoValue);
    };
    for (auto index = std::ssize(draft.steps) - 1; index >= 0; --index) {
        Step& step = draft.steps[index];
        const bool isCall = std::holds_alternative<CpuCall>(step.work);
        if (std::ranges::any_of(writesOf(step), [&](ValueId id) -> bool { return isNeeded[id]; }) ||
            (isCall && hasUnseenEffects(graph.operators[step.operators.front()]))) {
            for (const ValueId id : readsOf(step)) {
                isNeeded[id] = true;
            }
        } else {
            step.work = {};
        }
    }
    draft.eraseEmptySteps();
}

} // namespace weir::lower
