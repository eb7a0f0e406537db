// TFLite Micro fills its arena from both ends. Activations and work buffers lie in the head, at the start; what lasts
// lies in the tail. While it loads a model, its planner's own lists stand where the head will be. Alignment makes the
// tail depend on the order of the requests, so this file makes them in the runtime's order
// (docs/hardware/runtime.md, "The arena").
#include "cpu/arena.h"

#include "cpu/kernel_memory.h"
#include "cpu/planner.h"
#include "cpu/subgraphs.h"
#include "tflite/runtime_data.h"

#include <map>

namespace weir::cpu {
namespace {

/// The runtime's structures, in bytes.
namespace sizes {
constexpr Bytes allocator = 116;
constexpr Bytes variableList = 12;
constexpr Bytes variable = 20;
constexpr Bytes optionsAllocator = 8;
constexpr Bytes subgraph = 8;
constexpr Bytes tensor = 12;
constexpr Bytes node = 32;
constexpr Bytes pointer = 4;
constexpr Bytes interfaceTensor = 32;
constexpr Bytes quantisation = 16;
constexpr Bytes zeroPoint = 4;

// Only while it loads.
constexpr Bytes request = 12;
constexpr Bytes spareRequests = 12 * request;
constexpr Bytes lifetime = 24;
constexpr Bytes placement = 40;
} // namespace sizes

/// Elements of under a byte take a whole one at run time, and a resource's is its number.
Bytes runtimeBytesOf(const Tensor& tensor)
{
    return tensor.elements() * (tensor.type == DataType::Resource ? 4 : ceilDiv(bitsOf(tensor.type), 8));
}

/// The variable that each of a subgraph's handles names.
std::map<TensorId, std::string_view> handlesOf(const Subgraph& graph)
{
    std::map<TensorId, std::string_view> handles;
    for (const Operator& op : graph.operators) {
        if (op.code == OpCode::VarHandle && !op.outputs.empty()) {
            handles[op.outputs.front()] = op.options.variableName;
        }
    }
    return handles;
}

class Loader {
public:
    Loader(const Model& model, KernelSet kernels)
        : m_model(model), m_graphs(subgraphsOf(model)), m_plan(tflite::storedPlanOf(model))
    {
        for (int index = 0; index < std::ssize(m_graphs); ++index) {
            m_tensorCount += m_graphs[index]->tensors.count();
            for (const OperatorId id : m_graphs[index]->operators.ids()) {
                const std::optional<KernelMemory> memory = kernelMemoryOf(model, index, id, kernels);
                m_nodes.push_back({index, id, memory.value_or(KernelMemory())});
                m_workBufferCount += std::ssize(m_nodes.back().memory.workBuffers);
                if (!memory) {
                    m_unknown.emplace_back(m_graphs[index], id);
                }
            }
        }
        m_plan.resize(m_tensorCount, -1);
    }

    Bytes leastArena(int resourceVariables)
    {
        if (resourceVariables > 0) {
            keep(sizes::variableList);
            keep(sizes::variable * resourceVariables);
        }
        m_tail += sizes::optionsAllocator + sizes::subgraph * std::ssize(m_graphs) + sizes::tensor * m_tensorCount +
                  sizes::node * std::ssize(m_nodes);
        keepKernels();
        keep(sizes::pointer * m_workBufferCount, sizes::pointer);
        keepUnplannedState();

        const std::vector<Buffer> buffers = listBuffers();
        const Bytes lists = sizes::spareRequests + sizes::request * m_workBufferCount +
                            sizes::pointer * std::ssize(m_graphs) +
                            sizes::lifetime * (m_tensorCount + m_workBufferCount);
        const Bytes loading = roundUp(m_tail, alignment) + roundUp(lists, alignment) +
                              roundUp(sizes::placement * std::ssize(buffers), alignment);
        keepInterface(m_model.inputs);
        keepInterface(m_model.outputs);
        return std::max({roundUp(headBytesOf(buffers), alignment) + roundUp(m_tail, alignment), loading, m_preparing});
    }

    [[nodiscard]] const std::vector<std::pair<const Subgraph*, OperatorId>>& unknownOperators() const
    {
        return m_unknown;
    }

private:
    struct Node {
        int subgraph;
        OperatorId id;
        KernelMemory memory;
    };

    void keep(Bytes bytes, Bytes multiple = alignment) { m_tail = roundUp(m_tail + bytes, multiple); }

    void keepKernels()
    {
        for (const Node& node : m_nodes) {
            const Bytes options = node.memory.options;
            keep(options, options > 0 && options % 4 == 0 ? 4 : 1);
        }
        for (const Node& node : m_nodes) {
            keep(node.memory.state, node.memory.state > 0 ? alignment : 1);
        }
        std::vector<std::map<TensorId, std::string_view>> handles;
        handles.reserve(m_graphs.size());
        for (const Subgraph* graph : m_graphs) {
            handles.push_back(handlesOf(*graph));
        }
        std::set<std::string_view> assigned;
        Bytes requests = sizes::spareRequests;
        for (const Node& node : m_nodes) {
            for (const Bytes item : node.memory.kept) {
                keep(item);
            }
            const Subgraph& graph = *m_graphs[node.subgraph];
            const Operator& op = graph.operators[node.id];
            if (op.code == OpCode::AssignVariable && exists(op.input(1))) {
                const auto handle = handles[node.subgraph].find(op.input(0));
                if (handle != handles[node.subgraph].end() && assigned.insert(handle->second).second) {
                    keep(runtimeBytesOf(graph.tensors[op.input(1)]));
                }
            }
            m_preparing = std::max(m_preparing, roundUp(m_tail + requests + node.memory.borrowed, alignment));
            requests += sizes::request * std::ssize(node.memory.workBuffers);
        }
    }

    void keepUnplannedState()
    {
        for (const Subgraph* graph : m_graphs) {
            for (const TensorId id : graph->tensors.ids()) {
                // Whatever the subgraph, the runtime looks at this entry, and not at the tensor's own.
                if (graph->tensors[id].isVariable && m_plan[indexOf(id)] < 0) {
                    keep(runtimeBytesOf(graph->tensors[id]));
                }
            }
        }
    }

    void keepInterface(const std::vector<TensorId>& ids)
    {
        keep(sizes::pointer * std::ssize(ids));
        for (const TensorId id : ids) {
            const Bytes scales = std::ssize(m_model.tensors[id].quantisation.scales);
            m_tail += sizes::interfaceTensor + (scales > 0 ? sizes::quantisation + sizes::zeroPoint * scales : 0);
        }
    }

    [[nodiscard]] std::vector<Buffer> listBuffers() const
    {
        const std::vector<SubgraphLifetimes> lifetimes = lifetimesOf(m_model);
        std::vector<Buffer> buffers;
        auto entry = m_plan.begin();
        for (std::size_t index = 0; index < m_graphs.size(); ++index) {
            const Subgraph& graph = *m_graphs[index];
            const auto handles = handlesOf(graph);
            for (const TensorId id : graph.tensors.ids()) {
                const Tensor& tensor = graph.tensors[id];
                const Bytes offset = *entry++;
                const Bytes size = runtimeBytesOf(tensor);
                if (tensor.isVariable ? offset >= 0 : size > 0 && !tensor.isConstant() && !handles.contains(id)) {
                    buffers.push_back({size, lifetimes[index].tensors[id], offset});
                }
            }
        }
        for (const Node& node : m_nodes) {
            for (const Bytes size : node.memory.workBuffers) {
                buffers.push_back({size, lifetimes[node.subgraph].operators[node.id]});
            }
        }
        return buffers;
    }

    const Model& m_model;
    std::vector<const Subgraph*> m_graphs;
    std::vector<Bytes> m_plan;
    std::vector<Node> m_nodes; ///< Of all subgraphs, in the file's order.
    std::vector<std::pair<const Subgraph*, OperatorId>> m_unknown;
    std::int64_t m_tensorCount = 0;
    std::int64_t m_workBufferCount = 0;
    Bytes m_tail = sizes::allocator;
    Bytes m_preparing = 0; ///< The most that is in use while a kernel prepares.
};

/// A kernel's state, and a multiplier and a shift for each output channel.
Bytes allowanceFor(const Subgraph& graph, const Operator& op)
{
    constexpr Bytes stateBytes = 512;
    const bool hasChannels = !op.outputs.empty() && !graph.tensors[op.outputs.front()].shape.empty();
    return stateBytes + 8 * Bytes{hasChannels ? graph.tensors[op.outputs.front()].shape.back() : 1};
}

} // namespace

ArenaNeeds arenaNeedsOf(const Model& file, int resourceVariables)
{
    Loader reference(file, KernelSet::Reference);
    Loader cmsisNn(file, KernelSet::CmsisNn);
    ArenaNeeds needs = {reference.leastArena(resourceVariables), cmsisNn.leastArena(resourceVariables)};
    // CMSIS-NN's needs are worked out from more of the operands, so its list holds the other's.
    for (const auto& [graph, id] : cmsisNn.unknownOperators()) {
        needs.unknownOperators.insert(graph->operators[id].typeName());
        needs.allowanceBytes += allowanceFor(*graph, graph->operators[id]);
    }
    if (!needs.unknownOperators.empty()) {
        constexpr Bytes forWorkBuffers = 4096;
        needs.allowanceBytes = roundUp(needs.allowanceBytes + forWorkBuffers, 1024);
    }
    return needs;
}

} // namespace weir::cpu
