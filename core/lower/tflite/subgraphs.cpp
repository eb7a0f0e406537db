#include "lower/tflite/subgraphs.h"

#include "lower/arrays/working_graph.h"
#include "model/calls.h"

#include <algorithm>
#include <limits>
#include <set>

namespace weir::lower::tflite {
namespace {

class SubgraphFlattener {
public:
    SubgraphFlattener(Graph& graph, const Model& model)
        : m_graph(graph), m_model(model), m_own(model.subgraphCount()), m_earliest(model.subgraphCount(), notPlaced)
    {
        for (const ValueId id : graph.values.ids()) {
            if (exists(graph.values[id].exposedAs)) {
                m_valueOf[graph.values[id].exposedAs] = id;
            }
        }
        for (Operation& operation : std::exchange(graph.operations, {})) {
            operation.subgraph = model.subgraphOf(operation.operators.front());
            m_own[operation.subgraph].push_back(std::move(operation));
        }
    }

    void run()
    {
        const std::vector<int>& entryPoints = m_graph.entryPoints = entryPointsOf(m_model);
        for (const int index : entryPoints) {
            const Subgraph subgraph = m_model.subgraph(index);
            if (index > 0) {
                addBoundary(index, {}, subgraph.inputs);
            }
            place(index);
            if (entryPoints.size() > 1) {
                addBoundary(index, subgraph.outputs, {});
            }
        }
        for (Value& value : m_graph.values) {
            const bool isOfFirst = exists(value.exposedAs) && m_model.subgraphOf(value.exposedAs) == 0;
            value.isInput = value.isInput && isOfFirst;
            value.isOutput = value.isOutput && isOfFirst && entryPoints.size() == 1;
        }
        reserveForLaterCalls();
        m_graph.repeatsCalls = !m_laterCalls.empty();
    }

private:
    static constexpr int notPlaced = std::numeric_limits<int>::max();

    void addBoundary(int subgraph, const std::vector<TensorId>& read, const std::vector<TensorId>& written)
    {
        const auto valuesOf = [&](const std::vector<TensorId>& tensors) {
            std::set<ValueId> values;
            for (const TensorId id : tensors) {
                if (const auto found = m_valueOf.find(id); found != m_valueOf.end()) {
                    values.insert(found->second);
                }
            }
            return std::vector(values.begin(), values.end());
        };
        m_graph.operations.add({CpuCall{valuesOf(read), valuesOf(written), true}, {}, subgraph});
    }

    void place(int subgraph)
    {
        for (Operation& operation : m_own[subgraph]) {
            const Operator& op = m_model.operators[operation.operators.front()];
            const OperationId id = m_graph.operations.add(std::move(operation));
            if (!calleesOf(op).empty()) {
                placeCallees(subgraph, op, indexOf(id));
            }
        }
    }

    void placeCallees(int caller, const Operator& call, int position)
    {
        const auto joined = [](std::vector<TensorId> some, const std::vector<TensorId>& others) {
            some.insert(some.end(), others.begin(), others.end());
            return some;
        };
        const std::vector<TensorId> operands = joined(call.inputs, call.outputs);
        const std::vector<int> callees = calleesOf(call);
        for (const int& callee : callees) {
            if (m_earliest[callee] == notPlaced) {
                m_earliest[callee] = m_graph.operations.count();
                addBoundary(callee, operands, m_model.subgraph(callee).inputs);
                place(callee);
                const bool isLast = &callee == &callees.back();
                addBoundary(callee, joined(m_model.subgraph(callee).outputs, isLast ? call.outputs : operands), {});
            }
            if (m_earliest[callee] < position) {
                m_laterCalls.push_back({m_earliest[callee], position});
            }
            m_earliest[caller] = caller == 0 ? 0 : std::min(m_earliest[caller], m_earliest[callee]);
        }
    }

    void reserveForLaterCalls()
    {
        IdVector<ValueId, Range> lives(m_graph.values.size());
        for (const OperationId id : m_graph.operations.ids()) {
            for (const auto& values : {readsOf(m_graph.operations[id]), writesOf(m_graph.operations[id])}) {
                for (const ValueId value : values) {
                    lives[value] = lives[value].hull({indexOf(id), indexOf(id) + 1});
                }
            }
        }
        for (const ValueId id : m_graph.values.ids()) {
            const Value& value = m_graph.values[id];
            const Range life = {lives[id].begin, value.isOutput ? m_graph.operations.count() : lives[id].end};
            int from = value.constant || value.isInput || value.isState ? 0 : life.begin;
            for (const Range call : m_laterCalls) {
                from = life.contains(call.end) ? std::min(from, call.begin) : from;
            }
            if (from > 0 && from < life.begin) {
                std::get<CpuCall>(m_graph.operations[OperationId{from}].work).outputs.push_back(id);
            }
        }
    }

    Graph& m_graph;
    const Model& m_model;
    std::map<TensorId, ValueId> m_valueOf;
    std::vector<std::vector<Operation>> m_own;
    std::vector<int> m_earliest;     ///< For each callee, the first boundary of itself or of anything that it calls.
    std::vector<Range> m_laterCalls; ///< From such a boundary to a call that comes after it.
};

} // namespace

Graph flattenSubgraphs(Graph graph, const Model& model)
{
    if (model.subgraphCount() > 1) {
        SubgraphFlattener(graph, model).run();
    }
    return graph;
}

} // namespace weir::lower::tflite
