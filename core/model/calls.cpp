#include "model/calls.h"

#include "base/text.h"
#include "model/limits.h"
#include "model/validate.h"

#include <algorithm>

namespace weir {
namespace {

void appendCallOrder(const Model& model, int subgraph, OperatorId call, std::vector<bool>& isEntered,
                     std::vector<CallEvent>& events)
{
    isEntered[subgraph] = true;
    events.push_back({CallEvent::Kind::Enter, subgraph, call});
    for (const OperatorId id : model.subgraph(subgraph).operators) {
        events.push_back({CallEvent::Kind::Operator, subgraph, id});
        for (const int callee : calleesOf(model.operators[id])) {
            if (!isEntered[callee]) {
                appendCallOrder(model, callee, id, isEntered, events);
            }
        }
    }
    events.push_back({CallEvent::Kind::Leave, subgraph, call});
}

std::string roleOf(const Model& model, const CallEvent& entry)
{
    if (!exists(entry.op)) {
        const std::string key = model.subgraph(entry.subgraph).signatureKey;
        return !key.empty()          ? "signature " + inQuotes(key)
               : entry.subgraph == 0 ? "the main graph"
                                     : "a graph that nothing calls";
    }
    const Operator& call = model.operators[entry.op];
    const bool isFirst = entry.subgraph == call.options.subgraph;
    const char* part = call.code == OpCode::While ? (isFirst ? "condition" : "body")
                       : call.code == OpCode::If  ? (isFirst ? "first branch" : "second branch")
                                                  : "body";
    return fmt::format("the {} of {} #{}", part, call.typeName(), indexOf(entry.op));
}

} // namespace

std::vector<int> calleesOf(const Operator& op)
{
    if (op.isDropped) {
        return {};
    }
    switch (op.code) {
    case OpCode::CallOnce: return {op.options.subgraph};
    case OpCode::If:
    case OpCode::While: return {op.options.subgraph, op.options.secondSubgraph};
    default: return {};
    }
}

std::vector<TensorId> argumentsOf(const Operator& call)
{
    return {call.inputs.begin() + (call.code == OpCode::If && !call.inputs.empty() ? 1 : 0), call.inputs.end()};
}

Result<> checkCalls(const Model& model)
{
    std::vector<std::pair<int, int>> calls;
    for (const OperatorId id : model.operators.ids()) {
        for (const int callee : calleesOf(model.operators[id])) {
            if (callee < 1 || callee >= model.subgraphCount()) {
                return fail("{} calls subgraph {}, which is the main one or does not exist", describe(model, id),
                            callee);
            }
            calls.emplace_back(model.subgraphOf(id), callee);
        }
    }
    // After round n, the subgraphs that are left lie at the end of a chain of n calls.
    std::vector<bool> isReached(model.subgraphCount(), true);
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

std::vector<int> entryPointsOf(const Model& model)
{
    std::vector<bool> isCalled(model.subgraphCount());
    for (const Operator& op : model.operators) {
        for (const int callee : calleesOf(op)) {
            isCalled[callee] = true;
        }
    }
    std::vector<int> entryPoints;
    for (int index = 0; index < model.subgraphCount(); ++index) {
        if (!isCalled[index]) {
            entryPoints.push_back(index);
        }
    }
    return entryPoints;
}

std::vector<CallEvent> callOrderOf(const Model& model)
{
    std::vector<CallEvent> events;
    std::vector<bool> isEntered(model.subgraphCount());
    for (const int entryPoint : entryPointsOf(model)) {
        appendCallOrder(model, entryPoint, none<OperatorId>, isEntered, events);
    }
    return events;
}

std::vector<std::string> subgraphRolesOf(const Model& model)
{
    std::vector<std::string> roles(model.subgraphCount());
    for (const CallEvent& event : callOrderOf(model)) {
        if (event.kind == CallEvent::Kind::Enter) {
            roles[event.subgraph] = roleOf(model, event);
        }
    }
    return roles;
}

} // namespace weir
