#include "verify/compare/tensor_set.h"

#include "model/calls.h"

// Descendants and ancestors are a flood fill over the links from each tensor to those that are computed from it.

namespace weir::verify {
namespace {

/// Links what a call copies, position by position, and returns the condition on which all its results depend.
std::vector<TensorId> linkCall(const Model& model, const Operator& call, std::vector<std::vector<int>>& dependents)
{
    const auto link = [&](const std::vector<TensorId>& from, const std::vector<TensorId>& to) {
        for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
            if (exists(from[i])) {
                dependents[indexOf(from[i])].push_back(indexOf(to[i]));
            }
        }
    };
    const bool loops = call.code == OpCode::While;
    for (const int index : calleesOf(call)) {
        const Subgraph callee = model.subgraph(index);
        link(argumentsOf(call), callee.inputs);
        link(loops && index != call.options.secondSubgraph ? call.inputs : callee.outputs, call.outputs);
        link(loops ? model.subgraph(call.options.secondSubgraph).outputs : std::vector<TensorId>(), callee.inputs);
    }
    return loops ? model.subgraph(call.options.subgraph).outputs : std::vector{call.input(0)};
}

/// For each tensor, those that are computed straight from it. Each operator and the resource variables get an entry
/// too, after the tensors, which keeps the links as few as the operands.
std::vector<std::vector<int>> dependentsIn(const Model& model)
{
    const int resources = model.tensors.count() + model.operators.count();
    std::vector<std::vector<int>> dependents(resources + 1);
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        const int own = model.tensors.count() + indexOf(id);
        std::vector<TensorId> sources = op.code == OpCode::Shape ? std::vector<TensorId>() : op.inputs;
        std::vector<TensorId> results = op.outputs;
        if (!calleesOf(op).empty()) {
            sources = linkCall(model, op, dependents);
        }
        std::erase(sources, none<TensorId>);
        for (const TensorId source : sources) {
            dependents[indexOf(source)].push_back(own);
            if (model.tensors[source].isVariable) {
                results.push_back(source);
            }
        }
        std::ranges::transform(results, std::back_inserter(dependents[own]), indexOf<TensorId>);
        if (op.code == OpCode::AssignVariable) {
            dependents[own].push_back(resources);
        } else if (op.code == OpCode::ReadVariable) {
            dependents[resources].push_back(own);
        }
    }
    return dependents;
}

std::vector<std::vector<int>> reversed(const std::vector<std::vector<int>>& links)
{
    std::vector<std::vector<int>> back(links.size());
    for (int from = 0; from < std::ssize(links); ++from) {
        for (const int to : links[from]) {
            back[to].push_back(from);
        }
    }
    return back;
}

/// Raises every flag that the links lead to from a raised one, except those of the barriers.
void spread(std::vector<bool>& flags, const std::vector<std::vector<int>>& links, const std::vector<TensorId>& barriers)
{
    std::vector<int> waiting;
    for (int index = 0; index < std::ssize(flags); ++index) {
        if (flags[index]) {
            waiting.push_back(index);
        }
    }
    const std::size_t tensors = flags.size();
    flags.resize(links.size());
    while (!waiting.empty()) {
        const int from = waiting.back();
        waiting.pop_back();
        for (const int to : links[from]) {
            if (!flags[to] && std::ranges::count(barriers, TensorId{to}) == 0) {
                flags[waiting.emplace_back(to)] = true;
            }
        }
    }
    flags.resize(tensors);
}

} // namespace

void TensorSet::addDescendants()
{
    spread(m_flags, dependentsIn(m_graph), {});
}

void TensorSet::addAncestors(const std::vector<TensorId>& barriers)
{
    spread(m_flags, reversed(dependentsIn(m_graph)), barriers);
}

} // namespace weir::verify
