#include "match/ties.h"

#include "base/require.h"
#include "base/text.h"
#include "match/candidates.h"

#include <algorithm>
#include <ranges>

namespace weir::match {
namespace {

/// Each node starts by looking at each operator.
constexpr std::int64_t mostPairs = 200'000'000;

constexpr std::string_view notTheSource = "the model is not the compiled file's source, since ";

class TieFinder {
public:
    TieFinder(const Model& compiled, const FileGraph& file, const Model& source, const WeightIndex& weights,
              TensorTies ends, const Task& task)
        : m_compiled(compiled), m_file(file), m_model(source), m_source(source),
          m_forms(compiled, file, m_source, weights), m_nodes(findCandidates(file, m_source, m_forms, ends, task))
    {
        const auto inSource = [&](const std::vector<TensorId>& own) {
            std::vector<TensorId> theirs;
            for (const TensorId id : own) {
                if (ends.contains(id)) {
                    theirs.push_back(ends.at(id));
                }
            }
            return theirs;
        };
        m_needed = m_source.operatorsBetween(inSource(compiled.allInputs()), inSource(compiled.allOutputs()));
        m_ties.tensors = std::move(ends);
    }

    Ties run()
    {
        requireSameNetwork();
        for (const NodeId node : m_file.ids()) {
            const FileNode& own = m_file[node];
            const OperatorId op = tieOf(node);
            if (exists(own.operation)) {
                const program::OperationId id = m_ties.operations.add({own.operation, own.steps, {}});
                if (exists(op)) {
                    m_ties.operations[id].operators = {op};
                    m_lastWork[op] = {id, own.kernel};
                }
            } else if (exists(op)) {
                tieCpuOperator(own.cpuOperator, op);
            }
        }
        const std::set<OperatorId> doubtful = candidatesOfUntiedNodes();
        for (const OperatorId op : m_needed) {
            if (m_lastWork.contains(op) || m_onCpu.contains(op)) {
                if (doubtful.contains(op) && !m_onCpu.contains(op)) {
                    m_ties.incomplete.push_back(op);
                }
                continue;
            }
            if (doubtful.contains(op) || !m_source[op].mayVanish) {
                m_ties.unmatched.push_back(op);
            } else if (m_source[op].isPointwise) {
                fuse(op);
            }
        }
        return std::move(m_ties);
    }

private:
    [[nodiscard]] OperatorId tieOf(NodeId node) const
    {
        if (m_nodes[node].isCertain()) {
            return m_source.operatorAt(m_nodes[node].vertices.front());
        }
        return exists(m_file[node].cpuOperator) ? onlyNamesakeOf(node) : none<OperatorId>;
    }

    /// A CPU operator keeps the names of its outputs, whatever forms lie around it.
    [[nodiscard]] OperatorId onlyNamesakeOf(NodeId node) const
    {
        std::vector<OperatorId> namesakes = m_needed;
        std::erase_if(namesakes, [&](OperatorId op) { return m_forms.fitOf(node, op) < Fit::Usual; });
        return namesakes.size() == 1 ? namesakes.front() : none<OperatorId>;
    }

    /// A form that Weir does not know leaves something over on one side. Another model leaves something on both.
    void requireSameNetwork() const
    {
        std::set<VertexId> covered;
        int foreign = 0;
        bool hasStranger = false;
        for (const NodeId node : m_file.ids()) {
            for (const VertexId vertex : m_nodes[node].vertices) {
                const OperatorId op = m_source.operatorAt(vertex);
                if (exists(op) && m_forms.fitOf(node, op) > Fit::Incidental) {
                    covered.insert(vertex);
                }
            }
            foreign += m_forms.hasForeignWeights(node) && m_nodes[node].vertices.empty() ? 1 : 0;
            hasStranger = hasStranger || (!m_nodes[node].isConsistent && !exists(m_file[node].end));
        }
        std::vector<OperatorId> missing = m_needed;
        std::erase_if(missing, [&](OperatorId op) {
            return m_source[op].mayVanish || covered.contains(SourceGraph::vertexOf(op));
        });
        if (missing.empty() || (!hasStranger && m_source[missing.front()].family != Family::Filter)) {
            return;
        }
        const std::string layers =
            fmt::format("#{} {}{}", indexOf(missing.front()), printable(m_model.operators[missing.front()].typeName()),
                        missing.size() > 1 ? fmt::format(" and {} more", missing.size() - 1) : "");
        if (foreign > 0) {
            refuse("{}the file has other weights than its {}", notTheSource, layers);
        }
        refuse("{}nothing in the file computes its {}", notTheSource, layers);
    }

    void tieCpuOperator(OperatorId own, OperatorId theirs)
    {
        if (!m_onCpu.insert(theirs).second) {
            return;
        }
        m_ties.cpuOperators[own] = theirs;
        for (const auto role : {&Operator::inputs, &Operator::outputs}) {
            const std::vector<TensorId>& a = m_compiled.operators[own].*role;
            const std::vector<TensorId>& b = m_model.operators[theirs].*role;
            for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
                if (exists(a[i]) && exists(b[i]) && areAlike(m_compiled.tensors[a[i]], m_model.tensors[b[i]])) {
                    m_ties.tensors.emplace(a[i], b[i]);
                }
            }
        }
    }

    /// For a node that suits nothing, those are whatever lies beside its tied neighbours.
    [[nodiscard]] std::set<OperatorId> candidatesOfUntiedNodes() const
    {
        std::set<OperatorId> candidates;
        std::vector<VertexId> before;
        std::vector<VertexId> after;
        const auto addTied = [&](std::vector<VertexId>& list, const std::set<NodeId>& nodes) {
            for (const NodeId node : nodes) {
                if (m_nodes[node].isCertain()) {
                    list.push_back(m_nodes[node].vertices.front());
                }
            }
        };
        for (const NodeId node : m_file.ids()) {
            if (!m_nodes[node].isConsistent && !exists(m_file[node].end)) {
                addTied(before, m_file[node].producers);
                addTied(after, m_file[node].consumers);
            } else if (!m_nodes[node].isCertain()) {
                for (const VertexId vertex : m_nodes[node].vertices) {
                    candidates.insert(m_source.operatorAt(vertex));
                }
            }
        }
        const auto follows = m_source.neighboursOf(before, SourceGraph::Direction::Downstream);
        const auto precedes = m_source.neighboursOf(after, SourceGraph::Direction::Upstream);
        for (const OperatorId op : m_needed) {
            if (follows[SourceGraph::vertexOf(op)] || precedes[SourceGraph::vertexOf(op)]) {
                candidates.insert(op);
            }
        }
        return candidates;
    }

    /// Into the table that follows it, if there is one, and otherwise into what makes its input.
    void fuse(OperatorId op)
    {
        const std::array start = {SourceGraph::vertexOf(op)};
        for (const auto direction : {SourceGraph::Direction::Downstream, SourceGraph::Direction::Upstream}) {
            const IdVector<VertexId, bool> isReached = m_source.neighboursOf(start, direction);
            for (const auto& [host, work] : std::views::reverse(m_lastWork)) {
                const auto& [operation, kernel] = work;
                if (isReached[SourceGraph::vertexOf(host)] && kernel != nullptr &&
                    (direction == SourceGraph::Direction::Upstream ||
                     (m_source[host].isPointwise && kernel->usesTable()))) {
                    m_ties.operations[operation].operators.push_back(op);
                    return;
                }
            }
        }
    }

    const Model& m_compiled;
    const FileGraph& m_file;
    const Model& m_model;
    SourceGraph m_source;
    Forms m_forms;
    IdVector<NodeId, Candidates> m_nodes;
    std::vector<OperatorId> m_needed; ///< For the file's outputs.
    std::map<OperatorId, std::pair<program::OperationId, const program::Kernel*>> m_lastWork;
    std::set<OperatorId> m_onCpu;
    Ties m_ties;
};

} // namespace

Result<Ties> findTies(const Model& compiled, const program::Program& program, const analyse::Analysis& analysis,
                      const Model& source, const Task& task)
{
    const Result<TensorTies> ends = tieEnds(compiled, source);
    if (!ends) {
        return fail("{}{}", notTheSource, ends.error().message);
    }
    return attempt([&] {
        const WeightIndex weights(source, task);
        const FileGraph file = traceFile(compiled, program, analysis, weights, task);
        require(std::int64_t{file.count()} * source.operators.count() <= mostPairs,
                "the model and the compiled file have more operations than Weir can match");
        return TieFinder(compiled, file, source, weights, *ends, task).run();
    });
}

} // namespace weir::match
