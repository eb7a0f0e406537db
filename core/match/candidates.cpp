#include "match/candidates.h"

#include <algorithm>

// A node starts with every operator that it suits by itself. Weights leave most convolutions with one, and the ends are
// given. Then each edge of the file must be a path in the source: within one operator, or from one to another through
// operators that may vanish. A candidate for which some neighbour has no such partner is ruled out, until nothing
// changes (arc consistency). The same is then tried without the less usual forms.
//
// If that leaves a node with nothing, the file holds a form that forms.h does not know, and whatever was deduced near
// it is unfounded. So the deductions for its whole group of doubtful nodes are undone.

namespace weir::match {
namespace {

using Direction = SourceGraph::Direction;

class Narrower {
public:
    Narrower(const FileGraph& file, const SourceGraph& source, const Forms& forms, const Task& task)
        : m_file(file), m_source(source), m_forms(forms), m_task(task), m_nodes(file.size())
    {
    }

    IdVector<NodeId, Candidates> run(const TensorTies& ends)
    {
        for (const NodeId node : m_file.ids()) {
            start(node, ends);
        }
        for (const NodeId node : narrowOrUndo(Fit::Incidental)) {
            m_nodes[node].isConsistent = false;
        }
        for (const Fit least : {Fit::Possible, Fit::Usual, Fit::Telling}) {
            narrowOrUndo(least);
        }
        for (const NodeId node : m_file.ids()) {
            if (m_nodes[node].isCertain() && m_file[node].kernel != nullptr &&
                m_forms.isTooLarge(node, m_source.operatorAt(m_nodes[node].vertices.front()))) {
                m_nodes[node].isConsistent = false;
            }
        }
        return std::move(m_nodes);
    }

private:
    void start(NodeId node, const TensorTies& ends)
    {
        m_task.checkpoint();
        std::vector<VertexId>& vertices = m_nodes[node].vertices;
        if (const auto end = ends.find(m_file[node].end); end != ends.end()) {
            vertices.push_back(m_source.vertexOf(end->second));
        }
        for (const OperatorId op : m_source.model().operators.ids()) {
            if (m_forms.fitOf(node, op) != Fit::Never) {
                vertices.push_back(SourceGraph::vertexOf(op));
            }
        }
        m_nodes[node].isConsistent = !vertices.empty();
    }

    /// Whether the node alone says what it is.
    [[nodiscard]] bool isAnchor(NodeId node) const
    {
        const FileNode& own = m_file[node];
        return m_nodes[node].vertices.size() == 1 &&
               (own.weights.hasBothSigns || exists(own.cpuOperator) || exists(own.end));
    }

    /// Rules out the candidates of `node` that no candidate of `other` agrees with. False if that would be all.
    bool revise(NodeId node, NodeId other, Direction towardsNode)
    {
        const bool isConsumer = towardsNode == Direction::Downstream;
        const NodeId producer = isConsumer ? other : node;
        const NodeId consumer = isConsumer ? node : other;
        const auto mayEnter = [&](VertexId vertex) {
            const OperatorId op = m_source.operatorAt(vertex);
            return !exists(op) || m_forms.mayEnter(producer, consumer, op);
        };
        const std::vector<VertexId>& theirs = m_nodes[other].vertices;
        std::vector<VertexId> starts = theirs;
        std::erase_if(starts, [&](VertexId vertex) { return !isConsumer && !mayEnter(vertex); });
        const IdVector<VertexId, bool> isReached = m_source.neighboursOf(starts, towardsNode);

        std::vector<VertexId> kept = m_nodes[node].vertices;
        std::erase_if(kept, [&](VertexId vertex) {
            const OperatorId op = m_source.operatorAt(vertex);
            const bool crosses = isReached[vertex] && (!isConsumer || mayEnter(vertex));
            return !crosses && !(std::ranges::binary_search(theirs, vertex) &&
                                 (!exists(op) || m_forms.mayStayWithin(producer, consumer, op)));
        });
        if (kept.empty()) {
            return false;
        }
        if (kept.size() < m_nodes[node].vertices.size()) {
            m_nodes[node].vertices = std::move(kept);
            m_changed.insert(node);
        }
        return true;
    }

    /// Returns the nodes that disagree with a neighbour.
    std::set<NodeId> propagate()
    {
        std::set<NodeId> conflicts;
        while (!m_changed.empty()) {
            m_task.checkpoint();
            const NodeId from = m_changed.extract(m_changed.begin()).value();
            for (const Direction direction : {Direction::Downstream, Direction::Upstream}) {
                for (const NodeId to :
                     direction == Direction::Downstream ? m_file[from].consumers : m_file[from].producers) {
                    if (m_nodes[from].isConsistent && m_nodes[to].isConsistent && !revise(to, from, direction)) {
                        conflicts.insert({from, to});
                    }
                }
            }
        }
        return conflicts;
    }

    /// Drops the candidates that fit less well than `least`, wherever better ones remain, and propagates that. Returns
    /// the nodes for which it had to be undone.
    std::set<NodeId> narrowOrUndo(Fit least)
    {
        const IdVector<NodeId, Candidates> before = m_nodes;
        const bool isFirst = least == Fit::Incidental;
        std::set<NodeId> settled;
        for (const NodeId node : m_file.ids()) {
            if (isFirst ? isAnchor(node) : m_nodes[node].vertices.size() == 1 || !m_nodes[node].isConsistent) {
                settled.insert(node);
            }
            if (isFirst || (!settled.contains(node) && dropWorseThan(least, node))) {
                m_changed.insert(node);
            }
        }
        const std::set<NodeId> conflicts = propagate();
        std::vector<NodeId> pending(conflicts.begin(), conflicts.end());
        std::set<NodeId> undone;
        while (!pending.empty()) {
            const NodeId node = pending.back();
            pending.pop_back();
            if (!settled.contains(node) && undone.insert(node).second) {
                m_nodes[node] = before[node];
                pending.insert(pending.end(), m_file[node].producers.begin(), m_file[node].producers.end());
                pending.insert(pending.end(), m_file[node].consumers.begin(), m_file[node].consumers.end());
            }
        }
        return undone;
    }

    bool dropWorseThan(Fit least, NodeId node)
    {
        const auto isWorse = [&](VertexId vertex) { return m_forms.fitOf(node, m_source.operatorAt(vertex)) < least; };
        std::vector<VertexId>& vertices = m_nodes[node].vertices;
        return !std::ranges::all_of(vertices, isWorse) && std::erase_if(vertices, isWorse) > 0;
    }

    const FileGraph& m_file;
    const SourceGraph& m_source;
    const Forms& m_forms;
    const Task& m_task;
    IdVector<NodeId, Candidates> m_nodes; ///< Their vertices are in order.
    std::set<NodeId> m_changed;           ///< Those whose neighbours have yet to be revised.
};

} // namespace

IdVector<NodeId, Candidates> findCandidates(const FileGraph& file, const SourceGraph& source, const Forms& forms,
                                            const TensorTies& ends, const Task& task)
{
    return Narrower(file, source, forms, task).run(ends);
}

} // namespace weir::match
