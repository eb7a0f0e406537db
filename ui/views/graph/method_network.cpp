#include "base/text.h"
#include "model/pte.h"
#include "ui/theme/text.h"
#include "ui/views/graph/network.h"
#include "ui/widgets/wording.h"

#include <algorithm>

namespace weir::ui {
namespace {

/// Joins the layers of a method's calls. A delegate's buffers show only what happens within it: what it exchanges with
/// other calls is copied to and from the planned memory.
class CallLinker {
public:
    CallLinker(Network& network, const analyse::Analysis& analysis, const Model& method)
        : m_network(network), m_analysis(analysis), m_method(method)
    {
        for (const BufferId id : analysis.buffers.ids()) {
            for (const TensorId copy : analysis.buffers[id].tensors) {
                m_buffers[copy] = id;
            }
        }
        for (const analyse::OperationUse& operation : analysis.operations) {
            if (exists(operation.output) && exists(operation.layer)) {
                m_writers[operation.output].insert(indexOf(operation.layer));
            }
        }
        for (const LayerId id : analysis.layers.ids()) {
            m_cpuNodes[analysis.layers[id].op] = indexOf(id);
        }
    }

    void link()
    {
        for (const TensorId id : m_method.inputs) {
            write(id, none<BufferId>, {static_cast<int>(m_network.nodes.size())});
            addEnd(Network::Kind::Input, id);
        }
        for (const OperatorId id : m_method.operators.ids()) {
            isNpuOperator(m_method.operators[id]) ? linkDelegate(m_method.operators[id]) : linkCpuCall(id);
        }
        for (const TensorId id : m_method.outputs) {
            if (!m_edges[id].empty()) {
                read(id, static_cast<int>(m_network.nodes.size()));
                addEnd(Network::Kind::Output, id);
            }
        }
    }

private:
    void addEnd(Network::Kind kind, TensorId id)
    {
        const Tensor& tensor = m_method.tensors[id];
        const int edge = m_edges[id].front();
        m_network.nodes.push_back(
            {.kind = kind,
             .tensor = edge,
             .title = qString(printable(tensor.name)),
             .type = qString(nameOf(tensor.type)) + (kind == Network::Kind::Input ? " input" : " output"),
             .shape = shapeText(tensor.shape),
             .fullName = m_network.tensors[edge].description});
    }

    void write(TensorId id, BufferId buffer, const std::set<int>& nodes)
    {
        const Tensor& tensor = m_method.tensors[id];
        m_edges[id].clear();
        for (const int node : nodes) {
            m_edges[id].push_back(static_cast<int>(m_network.edges.size()));
            m_network.edges.push_back({.source = node});
            m_network.tensors.push_back({.buffer = buffer,
                                         .bytes = tensor.bytes(),
                                         .description = qString(printable(tensor.name) + '\n' + nameOf(tensor.type)) +
                                                        ' ' + shapeText(tensor.shape) + ", " +
                                                        exactBytesText(tensor.bytes()),
                                         .shape = shapeText(tensor.shape)});
        }
    }

    void read(TensorId id, int node)
    {
        for (const int edge : m_edges[id]) {
            if (std::vector<int>& targets = m_network.edges[edge].targets; targets.empty() || targets.back() != node) {
                targets.push_back(node);
            }
        }
    }

    void linkCpuCall(OperatorId id)
    {
        for (const TensorId tensor : m_method.operators[id].inputs) {
            read(tensor, m_cpuNodes.at(id));
        }
        for (const TensorId tensor : m_method.operators[id].outputs) {
            write(tensor, none<BufferId>, {m_cpuNodes.at(id)});
        }
    }

    void linkDelegate(const Operator& op)
    {
        for (std::size_t i = 0; i < op.intermediates.size(); ++i) {
            const auto buffer = m_buffers.find(op.intermediates[i]);
            if (buffer == m_buffers.end()) {
                continue;
            }
            if (i >= op.inputs.size()) {
                write(op.outputs[i - op.inputs.size()], buffer->second, m_writers[buffer->second]);
                continue;
            }
            for (const LayerId reader : m_analysis.buffers[buffer->second].readers) {
                read(op.inputs[i], indexOf(reader));
            }
        }
    }

    Network& m_network;
    const analyse::Analysis& m_analysis;
    const Model& m_method;
    std::map<TensorId, BufferId> m_buffers; ///< Of the copies in the scratch.
    std::map<BufferId, std::set<int>> m_writers;
    std::map<OperatorId, int> m_cpuNodes;
    std::map<TensorId, std::vector<int>> m_edges; ///< From whatever wrote it last.
};

/// Leaves the layers' nodes, and the edges among them.
void dropEnds(Network& network, int layers)
{
    network.nodes.resize(layers);
    Network kept;
    for (std::size_t i = 0; i < network.edges.size(); ++i) {
        std::erase_if(network.edges[i].targets, [layers](int target) { return target >= layers; });
        if (network.edges[i].source < layers && !network.edges[i].targets.empty()) {
            kept.edges.push_back(std::move(network.edges[i]));
            kept.tensors.push_back(std::move(network.tensors[i]));
        }
    }
    network.edges = std::move(kept.edges);
    network.tensors = std::move(kept.tensors);
}

} // namespace

Network networkOf(const analyse::Analysis& analysis, const Model& compiled)
{
    Network network = networkOf(analysis);
    if (compiled.ptePart) {
        dropEnds(network, analysis.layers.count());
        CallLinker(network, analysis, compiled).link();
    }
    return network;
}

} // namespace weir::ui
