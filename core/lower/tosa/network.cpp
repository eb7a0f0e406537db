#include "lower/tosa/network.h"

#include <algorithm>
#include <map>
#include <set>

namespace weir::lower::tosa {
namespace {

/// Each node once, though a widening RESCALE may be in several layers.
void flatten(Network& network, const Model& source)
{
    IdVector<TensorId, bool> isMade(source.tensors.size());
    for (const OperatorId id : source.operators.ids()) {
        const weir::tosa::Layer& layer = *source.operators[id].tosaLayer;
        for (std::size_t position = 0; position < layer.nodes.size(); ++position) {
            const TensorId output = layer.nodes[position].output();
            if (!isMade[output]) {
                isMade[output] = true;
                network.nodes.push_back(layer.nodes[position]);
                network.layers[output] = position < layer.principal ? none<OperatorId> : id;
            }
        }
    }
}

void widenConstants(Model& model)
{
    for (Tensor& tensor : model.tensors) {
        if (tensor.type == DataType::Int4 && tensor.isConstant()) {
            tensor.data = share(bytesOf(integersOf(tensor), DataType::Int8));
            tensor.type = DataType::Int8;
        }
    }
}

/// Drops the nodes that lead to no output, and finds each tensor's producer and readers.
void reindex(Network& network)
{
    network.producers.assign(network.model.tensors.size(), -1);
    network.readers.assign(network.model.tensors.size(), 0);
    for (const TensorId id : network.model.outputs) {
        network.readers[id] = 1;
    }
    for (auto node = network.nodes.rbegin(); node != network.nodes.rend(); ++node) {
        for (const TensorId id : std::set(node->inputs.begin(), node->inputs.end())) {
            network.readers[id] += network.readers[node->output()] > 0 ? 1 : 0;
        }
    }
    std::erase_if(network.nodes, [&](const Node& node) { return network.readers[node.output()] == 0; });
    for (int position = 0; position < std::ssize(network.nodes); ++position) {
        network.producers[network.nodes[position].output()] = position;
    }
}

/// ExecuTorch works out the mean of a LayerNorm twice, and what is subtracted from it too.
void mergeEqualNodes(Network& network)
{
    constexpr std::size_t longestCompared = 4096;
    using ConstantKey = std::tuple<DataType, Shape, Blob>;
    using NodeKey = std::tuple<Op, std::vector<TensorId>, Attributes, DataType>;
    std::map<ConstantKey, TensorId> constants;
    IdVector<TensorId, TensorId> firsts;
    for (const TensorId id : network.model.tensors.ids()) {
        const Tensor& tensor = network.tensor(id);
        const bool isShort = tensor.isConstant() && tensor.data->size() <= longestCompared;
        firsts.push_back(isShort ? constants.try_emplace({tensor.type, tensor.shape, *tensor.data}, id).first->second
                                 : id);
    }
    const std::set outputs(network.model.outputs.begin(), network.model.outputs.end());
    std::map<NodeKey, TensorId> made;
    for (Node& node : network.nodes) {
        std::ranges::transform(node.inputs, node.inputs.begin(), [&](TensorId id) { return firsts[id]; });
        const TensorId id = node.output();
        firsts[id] =
            made.try_emplace({node.op, node.inputs, node.attributes, network.tensor(id).type}, id).first->second;
        if (firsts[id] != id && outputs.contains(id)) {
            node = {Op::Identity, {firsts[id]}, {id}};
        }
    }
}

/// `first` feeds `second`. Returns the two in the other order, with a new tensor between them.
std::pair<Node, Node> exchanged(Network& network, Node first, Node second)
{
    const TensorId source = first.inputs[0];
    const TensorId result = second.output();
    const bool rescalesFirst = second.op == Op::Rescale;
    const TensorId between = network.model.tensors.add({.shape = network.tensor(rescalesFirst ? source : result).shape,
                                                        .type = network.tensor(rescalesFirst ? result : source).type});
    const OperatorId ofFirst = network.layers[first.output()];
    const OperatorId ofSecond = network.layers[result];
    network.layers.push_back(ofSecond);
    network.layers[result] = exists(ofFirst) ? ofFirst : ofSecond;
    network.producers.push_back(-1);
    network.readers.push_back(1);
    second.inputs[0] = source;
    second.outputs = {between};
    first.inputs[0] = between;
    first.outputs = {result};
    return {std::move(second), std::move(first)};
}

bool keepsChannels(const Network& network, const Node& mover)
{
    const Shape& from = network.tensor(mover.inputs[0]).shape;
    const Shape& to = network.tensor(mover.output()).shape;
    return mover.op == Op::Reshape && !from.empty() && !to.empty() && from.back() == to.back();
}

/// widen -> RESHAPE   becomes   RESHAPE -> widen
void widenAfterMoves(Network& network)
{
    const auto append = [&](Node node) {
        network.producers[node.output()] = static_cast<int>(network.nodes.size());
        network.nodes.push_back(std::move(node));
    };
    for (Node& node : std::exchange(network.nodes, {})) {
        const bool moves = node.op == Op::Reshape || node.op == Op::Transpose || node.op == Op::Slice;
        const Node* before = moves ? network.producerOf(node.inputs[0]) : nullptr;
        if (before && isWidening(network.model, *before) && !before->attributes.perChannel) {
            auto [mover, widening] = exchanged(network, *before, std::move(node));
            append(std::move(mover));
            append(std::move(widening));
        } else {
            append(std::move(node));
        }
    }
}

/// RESHAPE -> narrow   becomes   narrow -> RESHAPE
void narrowBeforeMoves(Network& network)
{
    constexpr int mostMoves = 8;
    for (int start = 0; start < std::ssize(network.nodes); ++start) {
        for (int position = start, moves = 0; moves < mostMoves; ++moves) {
            const Node& node = network.nodes[position];
            const TensorId input = node.inputs[0];
            const Node* before = network.producerOf(input);
            if (node.op != Op::Rescale || !isWide(network.tensor(input)) || !before || network.readers[input] > 1 ||
                (before->op != Op::Reshape && before->op != Op::Transpose) ||
                (node.attributes.perChannel && !keepsChannels(network, *before))) {
                break;
            }
            const int earlier = network.producers[input];
            std::tie(network.nodes[earlier], network.nodes[position]) = exchanged(network, *before, node);
            network.producers[network.nodes[earlier].output()] = earlier;
            position = earlier;
        }
    }
}

} // namespace

Network::Network(const Model& source)
    : model{.tensors = source.tensors, .inputs = source.inputs, .outputs = source.outputs, .dialect = Dialect::Tosa},
      layers(source.tensors.size(), none<OperatorId>)
{
    flatten(*this, source);
    widenConstants(model);
    for (const auto rewrite : {mergeEqualNodes, widenAfterMoves, narrowBeforeMoves}) {
        reindex(*this);
        rewrite(*this);
    }
    reindex(*this);
}

} // namespace weir::lower::tosa
