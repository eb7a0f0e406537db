#include "ui/views/graph/network.h"

#include "analyse/names.h"
#include "analyse/operator_facts.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "model/calls.h"
#include "ui/theme/text.h"
#include "ui/widgets/wording.h"

#include <algorithm>

namespace weir::ui {
namespace {

int addTerminal(Network& network, Network::Kind kind, int tensor, const QString& name, const QString& shape)
{
    const QString role = kind == Network::Kind::Input ? "input" : "output";
    network.nodes.push_back(
        {kind, {}, tensor, name.isEmpty() ? role : name, "model " + role, shape, network.tensors[tensor].description});
    return static_cast<int>(network.nodes.size()) - 1;
}

/// Short enough for a node: "#3 body", or a signature's key.
QStringList subgraphCaptionsOf(const Model& model)
{
    QStringList captions(model.subgraphCount());
    for (const CallEvent& event : callOrderOf(model)) {
        if (event.kind == CallEvent::Kind::Enter && exists(event.op)) {
            const Operator& call = model.operators[event.op];
            const bool isFirst = event.subgraph == call.options.subgraph && call.code != OpCode::CallOnce;
            const char* part = call.code == OpCode::If ? (isFirst ? "then" : "else") : (isFirst ? "test" : "body");
            captions[event.subgraph] = QString("#%1 %2").arg(indexOf(event.op)).arg(part);
        } else if (event.kind == CallEvent::Kind::Enter) {
            const std::string key = model.subgraph(event.subgraph).signatureKey;
            captions[event.subgraph] = key.empty() ? "not called" : qString(printable(key));
        }
    }
    return captions;
}

/// "CONV_2D 3×3"
QString headingOf(const Model& model, const Operator& op)
{
    const std::optional<analyse::OperatorWindow> window = analyse::windowOf(model, op);
    return qString(printable(op.typeName())) +
           (window ? QString(" %1×%2").arg(window->y.kernel).arg(window->x.kernel) : QString());
}

void redirectEdges(Network& network, const std::vector<int>& nodeOf)
{
    for (LayoutEdge& edge : network.edges) {
        edge.source = nodeOf[edge.source];
        for (int& target : edge.targets) {
            target = nodeOf[target];
        }
        std::erase(edge.targets, edge.source);
    }
}

} // namespace

Network networkOf(const Model& model)
{
    Network network;
    std::map<TensorId, int> edgeOf;
    // A large model has few different shapes and sizes, so each is worded once.
    std::map<Shape, QString> shapeTexts;
    const auto textOf = [&](const Shape& shape) {
        QString& text = shapeTexts[shape];
        return text.isNull() ? text = shapeText(shape) : text;
    };
    std::map<Bytes, QString> sizeTexts;
    const auto addTensor = [&](TensorId id, int source) {
        const Tensor& tensor = model.tensors[id];
        edgeOf[id] = static_cast<int>(network.edges.size());
        network.edges.push_back({.source = source});
        QString& size = sizeTexts[tensor.bytes()];
        size = size.isNull() ? exactBytesText(tensor.bytes()) : size;
        network.tensors.push_back({.tensor = id,
                                   .bytes = tensor.bytes(),
                                   .description = qString(printable(tensor.name)) + '\n' +
                                                  qString(nameOf(tensor.type)) + ' ' + textOf(tensor.shape) + ", " +
                                                  size,
                                   .shape = textOf(tensor.shape)});
    };
    const std::vector<std::string> roles = subgraphRolesOf(model);
    const QStringList captions = subgraphCaptionsOf(model);
    const auto terminalFor = [&](Network::Kind kind, TensorId id) {
        const Tensor& tensor = model.tensors[id];
        const int node = addTerminal(network, kind, edgeOf.at(id), qString(analyse::shortTensorName(tensor)),
                                     shapeText(tensor.shape));
        network.nodes[node].type.replace("model", qString(nameOf(tensor.type)));
        if (const int subgraph = model.subgraphOf(id); subgraph > 0) {
            network.nodes[node].fullName += "\nIn " + qString(printable(roles[subgraph]));
            network.nodes[node].title = captions[subgraph];
        }
        return node;
    };

    const IdVector<OperatorId, std::string> names = analyse::shortOperatorNames(model);
    const Tensor absent;
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        const Tensor& output = op.outputs.empty() ? absent : model.tensors[op.outputs.front()];
        network.nodes.push_back({.layers = {LayerId{indexOf(id)}},
                                 .title = QString("#%1 ").arg(indexOf(id)) + qString(names[id]),
                                 .type = headingOf(model, op),
                                 .shape = op.outputs.empty() ? QString() : textOf(output.shape),
                                 .fullName = qString(printable(output.name)),
                                 .family = analyse::familyOf(op),
                                 .isDropped = op.isDropped});
        for (const TensorId tensor : op.outputs) {
            if (!op.isDropped) {
                addTensor(tensor, indexOf(id));
            }
        }
    }
    for (const TensorId id : model.allInputs()) {
        addTensor(id, static_cast<int>(network.nodes.size()));
        terminalFor(Network::Kind::Input, id);
    }
    for (const OperatorId id : model.operators.ids()) {
        for (const TensorId tensor : model.operators[id].inputs) {
            if (const auto edge = edgeOf.find(tensor); edge != edgeOf.end() && !model.operators[id].isDropped) {
                network.edges[edge->second].targets.push_back(indexOf(id));
            }
        }
    }
    for (const TensorId id : model.allOutputs()) {
        if (edgeOf.contains(id)) {
            const int node = terminalFor(Network::Kind::Output, id);
            network.edges[edgeOf.at(id)].targets.push_back(node);
        }
    }
    return network;
}

Network networkOf(const analyse::Analysis& analysis)
{
    Network network;
    for (const LayerId id : analysis.layers.ids()) {
        const analyse::Layer& layer = analysis.layers[id];
        network.nodes.push_back({.layers = {id},
                                 .title = qString(analyse::labelOf(analysis, id)),
                                 .type = qString(layer.type),
                                 .shape = shapeText(layer.shape),
                                 .fullName = qString(layer.fullName),
                                 .family = layer.family});
    }
    IdVector<BufferId, std::set<int>> writers(analysis.buffers.size());
    for (const analyse::OperationUse& operation : analysis.operations) {
        if (exists(operation.output) && exists(operation.layer)) {
            writers[operation.output].insert(indexOf(operation.layer));
        }
    }
    for (const BufferId id : analysis.buffers.ids()) {
        const analyse::Buffer& buffer = analysis.buffers[id];
        if (buffer.kind == program::BufferKind::Weights) {
            continue;
        }
        const int first = static_cast<int>(network.tensors.size());
        const Network::Value value{.buffer = id,
                                   .bytes = buffer.wholeBytes(),
                                   .description = qString(buffer.name) + '\n' + exactBytesText(buffer.wholeBytes()),
                                   .shape = extentText(buffer.shape)};
        network.tensors.push_back(value);
        const QString shape = extentText(buffer.shape);
        if (exists(buffer.writer)) {
            writers[id].insert(indexOf(buffer.writer));
        } else if (buffer.holdsInput) {
            writers[id].insert(addTerminal(network, Network::Kind::Input, first, {}, shape));
        }
        std::vector<int> targets(buffer.readers.size());
        std::transform(buffer.readers.begin(), buffer.readers.end(), targets.begin(), indexOf<LayerId>);
        if (buffer.holdsOutput && !writers[id].empty()) {
            targets.push_back(addTerminal(network, Network::Kind::Output, first, {}, shape));
        }
        for (const int writer : writers[id]) {
            network.edges.push_back({writer, targets});
            std::erase_if(network.edges.back().targets,
                          [&](int target) { return target <= writer && writer < analysis.layers.count(); });
        }
        network.tensors.resize(network.edges.size(), value);
    }
    return network;
}

Network foldGroups(const Network& network, const std::vector<std::vector<LayerId>>& groups)
{
    Network folded{.edges = network.edges, .tensors = network.tensors};
    std::vector<int> nodeOf(network.nodes.size(), -1);
    for (const std::vector<LayerId>& group : groups) {
        for (const LayerId layer : group) {
            nodeOf[indexOf(layer)] = static_cast<int>(folded.nodes.size());
        }
        const auto [first, last] = std::minmax_element(group.begin(), group.end());
        folded.nodes.push_back({.kind = Network::Kind::Fold,
                                .layers = group,
                                .title = QString("#%1 to #%2").arg(indexOf(*first)).arg(indexOf(*last)),
                                .type = countOf(std::ssize(group), "layer"),
                                .shape = network.nodes[indexOf(*last)].shape,
                                .fullName = "Double-click to unfold."});
    }
    for (std::size_t node = 0; node < network.nodes.size(); ++node) {
        if (nodeOf[node] < 0) {
            nodeOf[node] = static_cast<int>(folded.nodes.size());
            folded.nodes.push_back(network.nodes[node]);
        }
    }
    redirectEdges(folded, nodeOf);
    return folded;
}

IdVector<LayerId, LayerId> hostsIn(const Network& network, const analyse::Analysis& analysis)
{
    using analyse::Placement;
    const int count = analysis.layers.count();
    std::vector<std::vector<int>> sources(network.nodes.size());
    std::vector<std::vector<int>> targets(network.nodes.size());
    for (const LayoutEdge& edge : network.edges) {
        for (const int target : edge.targets) {
            sources[target].push_back(edge.source);
            targets[edge.source].push_back(target);
        }
    }
    IdVector<LayerId, LayerId> hosts(count, none<LayerId>);
    const auto isPassive = [&](LayerId id) {
        return analysis.layers[id].placement == Placement::Fused || analysis.layers[id].placement == Placement::Removed;
    };
    const auto runnerOf = [&](int node) {
        return node >= count ? none<LayerId> : isPassive(LayerId{node}) ? hosts[LayerId{node}] : LayerId{node};
    };
    // With all its inputs from one layer, or all its outputs to one, it can join that layer without closing a cycle.
    const auto tryToJoin = [&](LayerId id, const std::vector<int>& neighbours) {
        if (!isPassive(id) || exists(hosts[id]) || neighbours.empty()) {
            return;
        }
        const LayerId runner = runnerOf(neighbours.front());
        if (std::ranges::all_of(neighbours, [&](int node) { return runnerOf(node) == runner; }) &&
            (!exists(analysis.layers[id].host) || analysis.layers[id].host == runner)) {
            hosts[id] = runner;
        }
    };
    for (int node = 0; node < count; ++node) {
        tryToJoin(LayerId{node}, sources[node]);
    }
    for (int node = count - 1; node >= 0; --node) {
        tryToJoin(LayerId{node}, targets[node]);
    }
    return hosts;
}

Network foldIntoHosts(const Network& network, const IdVector<LayerId, LayerId>& hosts)
{
    constexpr qsizetype longestList = 20;
    const auto hostOf = [&](const Network::Node& node) {
        return node.kind == Network::Kind::Layer && hosts.has(node.layers.front()) ? hosts[node.layers.front()]
                                                                                   : none<LayerId>;
    };
    Network folded{.edges = network.edges, .tensors = network.tensors};
    std::vector<int> nodeOf(network.nodes.size());
    IdVector<LayerId, int> homes(hosts.size());
    for (std::size_t node = 0; node < network.nodes.size(); ++node) {
        if (!exists(hostOf(network.nodes[node])) && !network.nodes[node].isDropped) {
            nodeOf[node] = static_cast<int>(folded.nodes.size());
            folded.nodes.push_back(network.nodes[node]);
            for (const LayerId layer : network.nodes[node].layers) {
                if (homes.has(layer)) {
                    homes[layer] = nodeOf[node];
                }
            }
        }
    }
    for (std::size_t node = 0; node < network.nodes.size(); ++node) {
        if (const Network::Node& guest = network.nodes[node]; exists(hostOf(guest))) {
            Network::Node& host = folded.nodes[nodeOf[node] = homes[hostOf(guest)]];
            host.layers.push_back(guest.layers.front());
            const QString list = (host.guests + " + " + guest.type).trimmed();
            const auto count = std::ssize(host.layers) - 1;
            if (host.kind == Network::Kind::Layer) {
                host.guests =
                    count == 1 || (count == 2 && list.size() <= longestList) ? list : QString("+ %1 more").arg(count);
            }
        }
    }
    redirectEdges(folded, nodeOf);
    return folded;
}

IdVector<CascadeId, std::vector<LayerId>> cascadeMembers(const Network& network, const analyse::Analysis& analysis)
{
    // A layer without commands belongs to the cascade that it both comes from and goes to.
    const std::size_t count = network.nodes.size();
    std::vector<CascadeId> comesFrom(count, none<CascadeId>);
    std::vector<bool> isPassive(count);
    for (const LayerId id : analysis.layers.ids()) {
        const analyse::Layer& layer = analysis.layers[id];
        const analyse::Layer& runner = exists(layer.host) ? analysis.layers[layer.host] : layer;
        comesFrom[indexOf(id)] = exists(layer.cascade) ? layer.cascade : runner.cascade;
        isPassive[indexOf(id)] = layer.placement == analyse::Placement::Removed && !exists(comesFrom[indexOf(id)]);
    }
    std::vector<CascadeId> goesTo = comesFrom;
    for (std::size_t i = 0; i < network.edges.size(); ++i) {
        for (const int target : network.edges[i].targets) {
            if (isPassive[target] && !exists(comesFrom[target])) {
                comesFrom[target] = comesFrom[network.edges[i].source];
            }
        }
        const LayoutEdge& back = network.edges[network.edges.size() - 1 - i];
        if (isPassive[back.source] && !back.targets.empty()) {
            goesTo[back.source] = goesTo[back.targets.front()];
        }
    }
    IdVector<CascadeId, std::vector<LayerId>> members(analysis.cascades.size());
    for (const LayerId id : analysis.layers.ids()) {
        if (const CascadeId cascade = comesFrom[indexOf(id)]; exists(cascade) && cascade == goesTo[indexOf(id)]) {
            members[cascade].push_back(id);
        }
    }
    return members;
}

} // namespace weir::ui
