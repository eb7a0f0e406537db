#include "model/dataflow.h"

#include "model/limits.h"
#include "model/validate.h"

#include <algorithm>

namespace weir {
namespace {

std::string whyUnwritten(const Subgraph& graph, TensorId tensor)
{
    for (const OperatorId id : graph.operators.ids()) {
        const auto& outputs = graph.operators[id].outputs;
        if (std::find(outputs.begin(), outputs.end(), tensor) != outputs.end()) {
            return fmt::format("before {} has written it: the graph has a cycle, or is out of order",
                               describe(graph, id));
        }
    }
    return "which has no data and is never written";
}

std::vector<int> calleesOf(const Operator& op)
{
    switch (op.code) {
    case OpCode::CallOnce: return {op.options.subgraph};
    case OpCode::If:
    case OpCode::While: return {op.options.subgraph, op.options.secondSubgraph};
    default: return {};
    }
}

} // namespace

Result<> checkDataflow(const Subgraph& graph)
{
    IdVector<TensorId, char> hasValue(graph.tensors.size());
    for (const TensorId id : graph.inputs) {
        if (graph.tensors[id].isConstant() || std::exchange(hasValue[id], true)) {
            return fail("the graph's input, {}, is a constant or is listed twice", describe(graph, id));
        }
    }
    const auto isReadable = [&](TensorId id) {
        return hasValue[id] || graph.tensors[id].isConstant() || graph.tensors[id].isVariable;
    };
    // Other compilers list tensors that pass between NPU operators on one side only, and aliases of state.
    const bool isCompiled = std::any_of(graph.operators.begin(), graph.operators.end(), isNpuOperator);
    for (const OperatorId id : graph.operators.ids()) {
        const Operator& op = graph.operators[id];
        for (const TensorId input : op.inputs) {
            if (exists(input) && !isReadable(input) && !isNpuOperator(op)) {
                return fail("{} reads {}, {}", describe(graph, id), describe(graph, input), whyUnwritten(graph, input));
            }
        }
        for (const TensorId output : op.outputs) {
            if (graph.tensors[output].isConstant() || (std::exchange(hasValue[output], true) && !isCompiled)) {
                return fail("{} writes {}, which already has a value", describe(graph, id), describe(graph, output));
            }
        }
    }
    for (const TensorId id : graph.outputs) {
        if (!isReadable(id)) {
            return fail("the graph's output, {}, is never written", describe(graph, id));
        }
    }
    return {};
}

Result<> checkCalls(const Model& model)
{
    std::vector<std::pair<int, int>> calls;
    for (int index = 0; index <= std::ssize(model.callees); ++index) {
        const Subgraph& graph = index == 0 ? model : model.callees[index - 1];
        for (const OperatorId id : graph.operators.ids()) {
            for (const int callee : calleesOf(graph.operators[id])) {
                if (callee < 1 || callee > std::ssize(model.callees)) {
                    return fail("{} calls subgraph {}, which is the main one or does not exist", describe(graph, id),
                                callee);
                }
                calls.emplace_back(index, callee);
            }
        }
    }
    // After round n, the subgraphs that are left lie at the end of a chain of n calls.
    std::vector<bool> isReached(model.callees.size() + 1, true);
    for (int depth = 0; depth <= limits::callDepth; ++depth) {
        std::vector<bool> next(isReached.size());
        for (const auto& [caller, callee] : calls) {
            next[callee] = next[callee] || isReached[caller];
        }
        isReached = std::move(next);
    }
    if (std::find(isReached.begin(), isReached.end(), true) != isReached.end()) {
        return fail("its subgraphs call each other in a circle, or more than {} deep", limits::callDepth);
    }
    return {};
}

} // namespace weir
