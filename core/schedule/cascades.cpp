#include "schedule/cascades.h"

#include <fmt/core.h>

namespace weir::schedule {
namespace {

Bytes wholeBytesAround(const Workload& workload, const Leg& leg, Range nodes)
{
    const Run& run = *leg.edge->run;
    Bytes bytes = 0;
    for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        bytes += storage.life.overlaps(nodes) && !(*leg.edge->spills)[buffer] ? storage.bytes : 0;
    }
    return bytes;
}

Bytes bytesSaved(const Workload& workload, const Leg& leg)
{
    const Range nodes = leg.edge->run->nodes;
    Bytes whole = 0;
    for (int node = nodes.begin; node < nodes.end; ++node) {
        whole = std::max(whole, wholeBytesAround(workload, leg, {node, node + 1}));
    }
    return whole - leg.variant->liveTensorBytes;
}

Cycles cyclesAdded(const Workload& workload, const NodeCosts& costs, const Leg& leg)
{
    const Range nodes = leg.edge->run->nodes;
    Cycles added = 0;
    for (int position = nodes.begin; position < nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        const NodeChoice& choice = leg.variant->nodes[position - nodes.begin];
        if (node.kind == NodeKind::Kernel) {
            const npu::KernelCost& cost = costs.whenWhole(position, choice.weightBuffers > 0).cost;
            added += choice.cycles - cost.steady - cost.latency / 2;
        }
    }
    return added;
}

std::string endReason(const Workload& workload, const Leg& leg)
{
    const Range nodes = leg.edge->run->nodes;
    if (nodes.end == workload.nodeCount()) {
        return "It reaches the end of the network.";
    }
    const Node& next = workload.nodes[nodes.end];
    const std::vector<OperatorId>& operators = workload.graph->operations[next.operation].operators;
    const std::string name = operators.empty() ? "The next operation" : fmt::format("#{}", indexOf(operators.front()));
    switch (barrierAfter(workload, nodes)) {
    case Barrier::Disabled: return "Cascades are switched off.";
    case Barrier::Pin: return "A pin ends it here.";
    case Barrier::Cpu: return name + " runs on the CPU, which needs whole tensors.";
    case Barrier::Copy: return name + " copies a whole tensor.";
    case Barrier::Fork: return "The network branches here, and cascades across forks are switched off.";
    case Barrier::Overwrite: return name + " overwrites a tensor that this cascade reads.";
    case Barrier::Length: return fmt::format("It has {} operations, the most that are tried.", longestRun);
    case Barrier::None: break;
    }
    const Storage& output = workload.storages[workload.nodes[nodes.end - 1].output.storage];
    if (output.isOutput) {
        return "Its result is a model output, which must be whole.";
    }
    if (next.kind == NodeKind::Kernel && !next.canStripe) {
        return name + " needs all of its input at once.";
    }
    if (!output.canRoll) {
        return "Its result is read in another shape, or past a CPU operator.";
    }
    return fmt::format("Its result ({}) fits whole, so going on gains nothing.", formatBytes(output.bytes));
}

} // namespace

std::vector<Cascade> describeCascades(const Workload& workload, const NodeCosts& costs, const Route& route)
{
    std::vector<Cascade> cascades;
    for (const Leg& leg : route.legs) {
        const Pattern& pattern = *leg.variant->pattern;
        const Range nodes = leg.edge->run->nodes;
        if (nodes.size() > 1 || pattern.detail().stripes.size() > 1) {
            cascades.push_back({nodes, pattern.striping().bottomUp, pattern.striping().lastNodeFirst,
                                bytesSaved(workload, leg), cyclesAdded(workload, costs, leg),
                                endReason(workload, leg)});
        }
    }
    return cascades;
}

} // namespace weir::schedule
