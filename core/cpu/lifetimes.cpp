#include "cpu/lifetimes.h"

#include "cpu/subgraphs.h"

#include <map>
#include <ranges>

namespace weir::cpu {
namespace {

/// In the order in which the runtime walks them.
std::vector<int> calledBy(const Operator& op)
{
    switch (op.code) {
    case OpCode::CallOnce: return {op.options.subgraph};
    case OpCode::If:
    case OpCode::While: return {op.options.subgraph, op.options.secondSubgraph};
    default: return {};
    }
}

/// The runtime walks a subgraph at every call, which nesting multiplies without bound. Only the first and the last
/// walk leave a mark, so the others are skipped here.
class Timeline {
public:
    explicit Timeline(const Model& model) : m_graphs(subgraphsOf(model)), m_isWalked(m_graphs.size())
    {
        for (const Subgraph* graph : m_graphs) {
            SubgraphLifetimes& lifetimes = m_lifetimes.emplace_back();
            lifetimes.tensors.resize(graph->tensors.size());
            lifetimes.operators.resize(graph->operators.size());
        }
    }

    std::vector<SubgraphLifetimes> mark()
    {
        findLastCalls(0);
        walk(0, true);
        return std::move(m_lifetimes);
    }

private:
    /// An operator, and which of its callees.
    using Call = std::pair<const Operator*, std::size_t>;

    void findLastCalls(int index)
    {
        for (const Operator& op : std::views::reverse(m_graphs[index]->operators)) {
            const std::vector<int> callees = calledBy(op);
            for (std::size_t slot = callees.size(); slot-- > 0;) {
                if (m_lastCalls.try_emplace(callees[slot], &op, slot).second) {
                    findLastCalls(callees[slot]);
                }
            }
        }
    }

    void begin(Lifetime& lifetime) const { lifetime.first = lifetime.first < 0 ? m_step : lifetime.first; }

    void begin(SubgraphLifetimes& lifetimes, const std::vector<TensorId>& ids) const
    {
        for (const TensorId id : ids) {
            begin(lifetimes.tensors[id]);
        }
        extend(lifetimes, ids);
    }

    void extend(SubgraphLifetimes& lifetimes, const std::vector<TensorId>& ids) const
    {
        for (const TensorId id : ids) {
            if (exists(id)) {
                lifetimes.tensors[id].last = m_step;
            }
        }
    }

    void walk(int index, bool isLastWalk)
    {
        m_isWalked[index] = true;
        const Subgraph& graph = *m_graphs[index];
        SubgraphLifetimes& lifetimes = m_lifetimes[index];
        begin(lifetimes, graph.inputs);
        for (const OperatorId id : graph.operators.ids()) {
            const Operator& op = graph.operators[id];
            ++m_step;
            begin(lifetimes, op.outputs);
            begin(lifetimes.operators[id]);
            const std::vector<int> callees = calledBy(op);
            for (std::size_t slot = 0; slot < callees.size(); ++slot) {
                ++m_step;
                const bool isLastCall = isLastWalk && m_lastCalls.at(callees[slot]) == Call(&op, slot);
                if (isLastCall || !m_isWalked[callees[slot]]) {
                    walk(callees[slot], isLastCall);
                }
            }
            extend(lifetimes, op.inputs);
            extend(lifetimes, op.outputs);
            lifetimes.operators[id].last = m_step;
        }
        begin(lifetimes, graph.outputs);
    }

    std::vector<const Subgraph*> m_graphs;
    std::vector<bool> m_isWalked;
    std::map<int, Call> m_lastCalls;
    std::vector<SubgraphLifetimes> m_lifetimes;
    int m_step = 0;
};

} // namespace

std::vector<SubgraphLifetimes> lifetimesOf(const Model& model)
{
    return Timeline(model).mark();
}

} // namespace weir::cpu
