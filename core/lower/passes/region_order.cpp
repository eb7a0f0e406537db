#include "lower/passes/passes.h"

#include <algorithm>
#include <limits>
#include <numeric>

// Phases alternate: even ones are the CPU's and odd ones the NPU's. Putting each operation in the earliest phase that
// its inputs allow gives the fewest NPU regions. Then, from the end, each one that loses nothing by waiting is put off
// until its results are needed.
namespace weir::lower {
namespace {

/// What an operation waits for and what waits for it: values, then tensors without one, then, for each
/// subgraph, one entry for side effects.
struct Dependencies {
    std::vector<int> reads;
    std::vector<int> writes;
};

Dependencies dependenciesOf(const WorkingGraph& graph, const WorkingOperation& operation)
{
    Dependencies dependencies;
    const auto link = [&](int entry, bool isRead, bool isWritten) {
        if (isRead) {
            dependencies.reads.push_back(entry);
        }
        if (isWritten) {
            dependencies.writes.push_back(entry);
        }
    };
    for (const ValueId id : readsOf(operation)) {
        link(indexOf(id), true, graph.values[id].isState);
    }
    for (const ValueId id : writesOf(operation)) {
        link(indexOf(id), graph.values[id].isState, true);
    }
    if (std::holds_alternative<CpuCall>(operation.work)) {
        const SourceOperator& op = graph.sources[operation.operators.front()];
        for (const TensorId id : op.inputs) {
            link(graph.values.count() + indexOf(id), exists(id), false);
        }
        for (const TensorId id : op.outputs) {
            link(graph.values.count() + indexOf(id), false, true);
        }
        link(graph.values.count() + graph.tensorCount + op.subgraph, op.hasSideEffects, op.hasSideEffects);
    }
    return dependencies;
}

/// For each operation, whether it is no worse to run it late: whether its inputs, or those of a chain that leads to it
/// on the same processor, take no more room while they wait than its outputs would.
std::vector<bool> whichCanWait(const WorkingGraph& graph)
{
    const IdVector<ValueId, Uses> uses = usesOf(graph);
    const auto isCall = [&](int index) { return std::holds_alternative<CpuCall>(graph.operations[index].work); };
    std::vector<Bytes> waiting;
    std::vector<bool> canWait;
    for (int index = 0; index < std::ssize(graph.operations); ++index) {
        Bytes inputs = 0;
        for (const ValueId id : readsOf(graph.operations[index])) {
            const std::vector<int>& writers = uses[id].writers;
            const bool isChained = uses[id].readers.size() == 1 && writers.size() == 1 && writers[0] < index &&
                                   isCall(writers[0]) == isCall(index);
            const Bytes bytes = graph.values[id].constant ? 0 : graph.values[id].bytes;
            inputs += isChained ? std::min(bytes, waiting[writers[0]]) : bytes;
        }
        Bytes outputs = 0;
        for (const ValueId id : writesOf(graph.operations[index])) {
            outputs += graph.values[id].bytes / std::ssize(uses[id].writers);
        }
        waiting.push_back(inputs);
        canWait.push_back(outputs > 0 && inputs <= outputs);
    }
    return canWait;
}

} // namespace

void orderForFewRegions(WorkingGraph& graph, const Task& task)
{
    const auto isOnCpu = [](const WorkingOperation& one) { return std::holds_alternative<CpuCall>(one.work); };
    if (std::ranges::none_of(graph.operations, isOnCpu)) {
        return;
    }
    const std::size_t entries = graph.values.size() + graph.tensorCount + graph.subgraphCount;
    std::vector<Dependencies> dependencies;
    std::vector<int> phases;
    std::vector<int> subgraphs;
    std::vector<int> ready(entries);
    std::vector<int> lastPhases(graph.subgraphCount);
    for (const WorkingOperation& operation : graph.operations) {
        task.checkpoint();
        dependencies.push_back(dependenciesOf(graph, operation));
        int phase = 0;
        for (const int entry : dependencies.back().reads) {
            phase = std::max(phase, ready[entry]);
        }
        phases.push_back(std::holds_alternative<CpuCall>(operation.work) ? roundUp(phase, 2) : phase | 1);
        for (const int entry : dependencies.back().writes) {
            ready[entry] = std::max(ready[entry], phases.back());
        }
        // The last phase is the CPU's, so that waiting never opens another region.
        int& last = lastPhases[subgraphs.emplace_back(graph.sources[operation.operators.front()].subgraph)];
        last = std::max(last, roundUp(phases.back(), 2));
    }

    std::vector<int> needed(entries, std::numeric_limits<int>::max());
    const std::vector<bool> canWait = whichCanWait(graph);
    for (int i = static_cast<int>(phases.size()) - 1; i >= 0; --i) {
        if (canWait[i]) {
            const int first = std::ranges::min(dependencies[i].writes, {}, [&](int entry) { return needed[entry]; });
            phases[i] += roundDown(std::min(needed[first], lastPhases[subgraphs[i]]) - phases[i], 2);
        }
        for (const int entry : dependencies[i].reads) {
            needed[entry] = std::min(needed[entry], phases[i]);
        }
    }

    std::vector<int> order(phases.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int i) { return std::pair(subgraphs[i], phases[i]); });
    std::vector<WorkingOperation> operations;
    operations.reserve(order.size());
    for (const int i : order) {
        operations.push_back(std::move(graph.operations[i]));
    }
    graph.operations = std::move(operations);
}

} // namespace weir::lower
