// Code sinking, from the last operation to the first. An operation can move to the last NPU region that is no later
// than any of its readers, and take with it part of the chain that feeds it. The part that leaves the fewest bytes to
// wait moves, if those are fewer than its result.

#include "schedule/prepare/sinking.h"

#include "schedule/accesses.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <set>

namespace weir::schedule {
namespace {

using graph::OperationId;
using graph::ValueId;

/// NPU regions have even numbers, and the CPU operators between them odd ones.
class Sinking {
public:
    explicit Sinking(const graph::Graph& graph)
        : m_graph(graph), m_readers(graph.values.size()), m_writers(graph.values.size())
    {
        int stage = 0;
        for (const OperationId id : graph.operations.ids()) {
            const bool onCpu = std::holds_alternative<graph::CpuCall>(graph.operations[id].work);
            stage += onCpu == (stage % 2 == 1) ? 0 : 1;
            m_stages.push_back(stage);
            if (!onCpu) {
                m_regions[graph.operations[id].subgraph].insert(stage);
            }
            for (const ValueId value : valuesRead(graph, graph.operations[id])) {
                m_readers[value].push_back(id);
            }
            for (const ValueId value : valuesWritten(graph.operations[id])) {
                m_writers[value].push_back(id);
            }
        }
    }

    std::vector<OperationId> run()
    {
        std::vector<OperationId> order;
        for (const OperationId id : m_graph.operations.ids()) {
            order.push_back(id);
        }
        for (std::size_t index = order.size(); index-- > 0;) {
            if (isMovable(order[index])) {
                sinkChainEndingIn(order[index]);
            }
        }
        std::stable_sort(order.begin(), order.end(),
                         [&](OperationId a, OperationId b) { return m_stages[a] < m_stages[b]; });
        return order;
    }

private:
    [[nodiscard]] ValueId resultOf(OperationId id) const { return valuesWritten(m_graph.operations[id]).front(); }
    [[nodiscard]] std::vector<ValueId> inputsOf(OperationId id) const
    {
        return valuesRead(m_graph, m_graph.operations[id]);
    }

    /// Nothing but the flow of data may tie it to its place.
    [[nodiscard]] bool isMovable(OperationId id) const
    {
        const auto isSettled = [&](ValueId value) {
            return !m_graph.values[value].isState && (m_writers[value].empty() || m_writers[value].back() < id);
        };
        const std::vector<ValueId> inputs = inputsOf(id);
        return !m_graph.repeatsCalls && m_stages[id] % 2 == 0 && !m_graph.values[resultOf(id)].isState &&
               m_writers[resultOf(id)].size() == 1 && std::all_of(inputs.begin(), inputs.end(), isSettled);
    }

    /// What a value would cost if it had to last until that region, beyond what it costs anyway.
    [[nodiscard]] Bytes costOfKeeping(ValueId value, int region) const
    {
        const bool lastsAnyway = m_graph.values[value].isOutput ||
                                 std::any_of(m_readers[value].begin(), m_readers[value].end(),
                                             [&](OperationId reader) { return m_stages[reader] >= region; });
        return lastsAnyway ? 0 : m_graph.values[value].bytes;
    }

    void sinkChainEndingIn(OperationId last)
    {
        const std::set<int>& regions = m_regions.at(m_graph.operations[last].subgraph);
        int region = *regions.rbegin();
        for (const OperationId reader : m_readers[resultOf(last)]) {
            region = std::min(region, *std::prev(regions.upper_bound(std::max(m_stages[reader], m_stages[last]))));
        }
        // Of the chain that leads up to it, the part goes that leaves least behind.
        Bytes least = m_graph.values[resultOf(last)].bytes;
        std::vector<OperationId> chain;
        std::size_t length = 0;
        for (OperationId id = last;
             region > m_stages[id] && isMovable(id) && chain.size() < tuning::longestChainToSink;) {
            chain.push_back(id);
            const std::vector<ValueId> inputs = inputsOf(id);
            Bytes kept = 0;
            for (const ValueId value : inputs) {
                kept += costOfKeeping(value, region);
            }
            if (kept < least) {
                least = kept;
                length = chain.size();
            }
            if (inputs.size() != 1 || m_readers[inputs.front()].size() != 1 || m_writers[inputs.front()].size() != 1) {
                break;
            }
            id = m_writers[inputs.front()].front();
        }
        for (std::size_t index = 0; index < length; ++index) {
            m_stages[chain[index]] = region;
        }
    }

    const graph::Graph& m_graph;
    IdVector<ValueId, std::vector<OperationId>> m_readers;
    IdVector<ValueId, std::vector<OperationId>> m_writers;
    IdVector<OperationId, int> m_stages;
    std::map<int, std::set<int>> m_regions; ///< Of each subgraph.
};

} // namespace

std::vector<OperationId> sinkAcrossRegions(const graph::Graph& graph)
{
    return Sinking(graph).run();
}

} // namespace weir::schedule
