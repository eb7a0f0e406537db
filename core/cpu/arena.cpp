// TFLite Micro fills its arena from both ends. Activations and work buffers lie in the head, at the start; what lasts
// lies in the tail. While it loads a model, its planner's own lists stand where the head will be. Alignment makes the
// tail depend on the order of the requests, so this file makes them in the runtime's order
// (docs/hardware/runtime.md, "The arena").
#include "cpu/arena.h"

#include "cpu/kernel_memory.h"
#include "cpu/planner.h"
#include "formats/tflite/runtime_data.h"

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

/// The variable that each handle names.
std::map<TensorId, std::string_view> handlesOf(const Model& model)
{
    std::map<TensorId, std::string_view> handles;
    for (const Operator& op : model.operators) {
        if (op.code == OpCode::VarHandle && !op.outputs.empty()) {
            handles[op.outputs.front()] = op.options.variableName;
        }
    }
    return handles;
}

class Loader {
public:
    Loader(const Model& model, KernelSet kernels)
        : m_model(model), m_plan(tflite::storedPlanOf(model)), m_handles(handlesOf(model))
    {
        for (const OperatorId id : model.operators.ids()) {
            const std::optional<KernelMemory> memory = kernelMemoryOf(model, id, kernels);
            m_nodes.push_back({id, memory.value_or(KernelMemory())});
            m_workBufferCount += std::ssize(m_nodes.back().memory.workBuffers);
            if (!memory) {
                m_unknown.push_back(id);
            }
        }
        m_plan.resize(model.tensors.size(), -1);
    }

    Bytes leastArena(int resourceVariables)
    {
        if (resourceVariables > 0) {
            keep(sizes::variableList);
            keep(sizes::variable * resourceVariables);
        }
        m_tail += sizes::optionsAllocator + sizes::subgraph * m_model.subgraphCount() +
                  sizes::tensor * m_model.tensors.count() + sizes::node * std::ssize(m_nodes);
        keepKernels();
        keep(sizes::pointer * m_workBufferCount, sizes::pointer);
        keepUnplannedState();

        const std::vector<ArenaRequest> buffers = listBuffers();
        const Bytes lists = sizes::spareRequests + sizes::request * m_workBufferCount +
                            sizes::pointer * m_model.subgraphCount() +
                            sizes::lifetime * (m_model.tensors.count() + m_workBufferCount);
        const Bytes loading = roundUp(m_tail, alignment) + roundUp(lists, alignment) +
                              roundUp(sizes::placement * std::ssize(buffers), alignment);
        keepInterface(m_model.inputs);
        keepInterface(m_model.outputs);
        return std::max({roundUp(headBytesOf(buffers), alignment) + roundUp(m_tail, alignment), loading, m_preparing});
    }

    [[nodiscard]] const std::vector<OperatorId>& unknownOperators() const { return m_unknown; }

private:
    struct Node {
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
        std::set<std::string_view> assigned;
        Bytes requests = sizes::spareRequests;
        for (const Node& node : m_nodes) {
            for (const Bytes item : node.memory.kept) {
                keep(item);
            }
            const Operator& op = m_model.operators[node.id];
            if (op.code == OpCode::AssignVariable && exists(op.input(1))) {
                const auto handle = m_handles.find(op.input(0));
                if (handle != m_handles.end() && assigned.insert(handle->second).second) {
                    keep(runtimeBytesOf(m_model.tensors[op.input(1)]));
                }
            }
            m_preparing = std::max(m_preparing, roundUp(m_tail + requests + node.memory.borrowed, alignment));
            requests += sizes::request * std::ssize(node.memory.workBuffers);
        }
    }

    void keepUnplannedState()
    {
        for (int index = 0; index < m_model.subgraphCount(); ++index) {
            const IdRange<TensorId> tensors = m_model.subgraph(index).tensors;
            for (const TensorId id : tensors) {
                // Whatever the subgraph, the runtime looks at this entry, and not at the tensor's own.
                if (m_model.tensors[id].isVariable && m_plan[indexOf(id) - tensors.first] < 0) {
                    keep(runtimeBytesOf(m_model.tensors[id]));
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

    [[nodiscard]] std::vector<ArenaRequest> listBuffers() const
    {
        const Lifetimes lifetimes = lifetimesOf(m_model);
        std::vector<ArenaRequest> buffers;
        for (const TensorId id : m_model.tensors.ids()) {
            const Tensor& tensor = m_model.tensors[id];
            const Bytes offset = m_plan[indexOf(id)];
            const Bytes size = runtimeBytesOf(tensor);
            if (tensor.isVariable ? offset >= 0 : size > 0 && !tensor.isConstant() && !m_handles.contains(id)) {
                buffers.push_back({size, lifetimes.tensors[id], offset});
            }
        }
        for (const Node& node : m_nodes) {
            for (const Bytes size : node.memory.workBuffers) {
                buffers.push_back({size, lifetimes.operators[node.id]});
            }
        }
        return buffers;
    }

    const Model& m_model;
    std::vector<Bytes> m_plan;
    std::map<TensorId, std::string_view> m_handles;
    std::vector<Node> m_nodes; ///< Of all subgraphs, in the file's order.
    std::vector<OperatorId> m_unknown;
    std::int64_t m_workBufferCount = 0;
    Bytes m_tail = sizes::allocator;
    Bytes m_preparing = 0; ///< The most that is in use while a kernel prepares.
};

/// A kernel's state, and a multiplier and a shift for each output channel.
Bytes allowanceFor(const Model& graph, const Operator& op)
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
    for (const OperatorId id : cmsisNn.unknownOperators()) {
        needs.unknownOperators.insert(file.operators[id].typeName());
        needs.allowanceBytes += allowanceFor(file, file.operators[id]);
    }
    if (!needs.unknownOperators.empty()) {
        constexpr Bytes forWorkBuffers = 4096;
        needs.allowanceBytes = roundUp(needs.allowanceBytes + forWorkBuffers, 1024);
    }
    return needs;
}

} // namespace weir::cpu
