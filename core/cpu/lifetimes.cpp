#include "cpu/lifetimes.h"

#include "model/calls.h"

#include <map>

namespace weir::cpu {
namespace {

/// The runtime walks a subgraph at every call, which nesting multiplies without bound. Only the first and the last
/// walk leave a mark, so the others are skipped here.
class Timeline {
public:
    explicit Timeline(const Model& model) : m_model(model), m_isWalked(model.subgraphCount())
    {
        m_lifetimes.tensors.resize(model.tensors.size());
        m_lifetimes.operators.resize(model.operators.size());
    }

    Lifetimes mark()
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
        const IdRange<OperatorId> operators = m_model.subgraph(index).operators;
        for (int id = operators.first + operators.count - 1; id >= operators.first; --id) {
            const Operator* op = &m_model.operators[OperatorId{id}];
            const std::vector<int> callees = calleesOf(*op);
            for (std::size_t slot = callees.size(); slot-- > 0;) {
                if (m_lastCalls.try_emplace(callees[slot], op, slot).second) {
                    findLastCalls(callees[slot]);
                }
            }
        }
    }

    void begin(Lifetime& lifetime) const { lifetime.first = lifetime.first < 0 ? m_step : lifetime.first; }

    void begin(const std::vector<TensorId>& ids)
    {
        for (const TensorId id : ids) {
            begin(m_lifetimes.tensors[id]);
        }
        extend(ids);
    }

    void extend(const std::vector<TensorId>& ids)
    {
        for (const TensorId id : ids) {
            if (exists(id)) {
                m_lifetimes.tensors[id].last = m_step;
            }
        }
    }

    void walk(int index, bool isLastWalk)
    {
        m_isWalked[index] = true;
        const Subgraph graph = m_model.subgraph(index);
        begin(graph.inputs);
        for (const OperatorId id : graph.operators) {
            const Operator& op = m_model.operators[id];
            ++m_step;
            begin(op.outputs);
            begin(m_lifetimes.operators[id]);
            const std::vector<int> callees = calleesOf(op);
            for (std::size_t slot = 0; slot < callees.size(); ++slot) {
                ++m_step;
                const bool isLastCall = isLastWalk && m_lastCalls.at(callees[slot]) == Call(&op, slot);
                if (isLastCall || !m_isWalked[callees[slot]]) {
                    walk(callees[slot], isLastCall);
                }
            }
            extend(op.inputs);
            extend(op.outputs);
            m_lifetimes.operators[id].last = m_step;
        }
        begin(graph.outputs);
    }

    const Model& m_model;
    std::vector<bool> m_isWalked;
    std::map<int, Call> m_lastCalls;
    Lifetimes m_lifetimes;
    int m_step = 0;
};

} // namespace

Lifetimes lifetimesOf(const Model& model)
{
    return Timeline(model).mark();
}

} // namespace weir::cpu
