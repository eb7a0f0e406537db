#include "model/tosa.h"

#include <algorithm>
#include <set>

// Each node starts a layer, or continues the one that ends in its input. A widening RESCALE does neither: it is copied
// into each layer that reads it.
namespace weir::tosa {
namespace {

class LayerFinder {
public:
    LayerFinder(const Model& model, const std::vector<Node>& nodes)
        : m_model(model), m_readers(model.tensors.size()), m_widenings(model.tensors.size()),
          m_endingIn(model.tensors.size(), -1), m_outputs(model.outputs.begin(), model.outputs.end())
    {
        for (const Node& node : nodes) {
            for (const TensorId id : node.inputs) {
                ++m_readers[id];
            }
        }
        for (const Node& node : nodes) {
            if (isWidening(model, node) && m_readers[node.output()] > 0 && !m_outputs.contains(node.output())) {
                m_widenings[node.output()] = &node;
            } else {
                add(node);
            }
        }
        std::erase_if(layers, [](const Layer& layer) { return layer.nodes.empty(); });
    }

    std::vector<Layer> layers; ///< In the order of their last nodes.

private:
    /// The layer that a node continues, or -1.
    [[nodiscard]] int layerBefore(const Node& node) const
    {
        if (node.inputs.empty() || m_endingIn[node.inputs[0]] < 0 || m_readers[node.inputs[0]] > 1 ||
            m_outputs.contains(node.inputs[0])) {
            return -1;
        }
        const Layer& layer = layers[m_endingIn[node.inputs[0]]];
        const Op last = layer.nodes.back().op;
        const bool continues = (node.op == Op::Rescale && isWide(m_model.tensors[node.inputs[0]])) ||
                               (node.op == Op::Clamp && last == Op::Rescale) ||
                               (node.op == Op::Reshape && (last == Op::ReduceSum || last == Op::Mul)) ||
                               (node.op == Op::ReduceSum && last == Op::ReduceSum);
        return continues ? m_endingIn[node.inputs[0]] : -1;
    }

    void add(const Node& node)
    {
        const int before = layerBefore(node);
        Layer layer = before < 0 ? Layer() : std::exchange(layers[before], {});
        std::set<TensorId> seen;
        for (const TensorId id : node.inputs) {
            if (m_widenings[id] && seen.insert(id).second) {
                layer.nodes.push_back(*m_widenings[id]);
            }
        }
        layer.principal = before < 0 ? layer.nodes.size() : layer.principal;
        layer.nodes.push_back(node);
        if (node.outputs.size() == 1) {
            m_endingIn[node.output()] = static_cast<int>(layers.size());
        }
        layers.push_back(std::move(layer));
    }

    const Model& m_model;
    IdVector<TensorId, int> m_readers;
    IdVector<TensorId, const Node*> m_widenings;
    IdVector<TensorId, int> m_endingIn;
    std::set<TensorId> m_outputs;
};

/// What comes from outside a layer, less the parameters that are constants.
std::vector<TensorId> inputsOfLayer(const Model& model, const Layer& layer)
{
    std::vector<TensorId> inputs;
    std::set<TensorId> inner;
    for (const Node& node : layer.nodes) {
        for (std::size_t position = 0; position < node.inputs.size(); ++position) {
            const TensorId id = node.inputs[position];
            if (!inner.contains(id) && (position < node.data().size() || !model.tensors[id].isConstant())) {
                inputs.push_back(id);
            }
        }
        inner.insert(node.outputs.begin(), node.outputs.end());
    }
    return inputs;
}

} // namespace

void addLayers(Model& model, const std::vector<Node>& nodes)
{
    for (Layer& layer : LayerFinder(model, nodes).layers) {
        Operator op{.code = OpCode::Tosa,
                    .inputs = inputsOfLayer(model, layer),
                    .outputs = layer.nodes.back().outputs,
                    .customCode = std::string(nameOf(layer.main().op))};
        op.tosaLayer = std::make_shared<const Layer>(std::move(layer));
        model.operators.add(std::move(op));
    }
}

} // namespace weir::tosa
