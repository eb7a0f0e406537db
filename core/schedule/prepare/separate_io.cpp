#include "schedule/prepare/separate_io.h"

#include "program/program.h"
#include "schedule/accesses.h"

#include <algorithm>
#include <utility>

namespace weir::schedule {
namespace {

/// NPU operators are numbered by the CPU operators before them.
struct NpuUses {
    Range operators;
    graph::OperationId lastWriter = none<graph::OperationId>;
};

IdVector<graph::ValueId, NpuUses> npuUsesOf(const graph::Graph& graph)
{
    IdVector<graph::ValueId, NpuUses> uses(graph.values.size());
    int cpuOperators = 0;
    for (const graph::OperationId id : graph.operations.ids()) {
        const graph::Operation& operation = graph.operations[id];
        if (std::holds_alternative<graph::CpuCall>(operation.work)) {
            ++cpuOperators;
            continue;
        }
        for (const auto& values : {valuesRead(graph, operation), valuesWritten(operation)}) {
            for (const graph::ValueId value : values) {
                uses[value].operators = uses[value].operators.hull({cpuOperators, cpuOperators + 1});
            }
        }
        for (const graph::ValueId value : valuesWritten(operation)) {
            uses[value].lastWriter = id;
        }
    }
    return uses;
}

} // namespace

std::shared_ptr<const graph::Graph> withStagedOutputs(const graph::Graph& original,
                                                      const std::vector<graph::OperationId>& order)
{
    auto graph = std::make_shared<graph::Graph>(original);
    std::ranges::transform(order, graph->operations.begin(),
                           [&](graph::OperationId id) { return original.operations[id]; });
    const IdVector<graph::ValueId, NpuUses> uses = npuUsesOf(*graph);
    const auto operations = std::exchange(graph->operations, {});
    std::map<graph::ValueId, graph::ValueId> copies;
    for (const graph::OperationId id : operations.ids()) {
        const graph::Operation& operation = operations[id];
        if (auto* call = std::get_if<graph::CpuCall>(&graph->operations.emplace_back(operation).work)) {
            for (graph::ValueId& input : call->inputs) {
                input = copies.contains(input) ? copies[input] : input;
            }
        }
        for (const graph::ValueId value : valuesWritten(operation)) {
            if (isHandedOver(original.values[value]) && uses[value].lastWriter == id &&
                uses[value].operators.size() > 1) {
                copies[value] = graph->values.add(original.values[value]);
                graph->values[value].exposedAs = none<TensorId>;
                graph->values[value].isOutput = false;
                graph->operations.add({graph::Copy{value, copies[value]}, operation.operators});
            }
        }
    }
    return graph;
}

void locateSeparateStorages(Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    const IdVector<graph::ValueId, NpuUses> uses = npuUsesOf(*workload.graph);
    std::map<std::pair<int, int>, Bytes> ends; // By region and operator.
    for (const StorageId id : workload.storages.ids()) {
        const Storage& storage = workload.storages[id];
        if (!storage.isSeparate) {
            continue;
        }
        // The application fills every input, even one that nothing reads.
        Range operators = storage.isInput ? Range{0, 1} : Range{};
        bool isWritten = false;
        for (const graph::ValueId value : storage.values) {
            operators = operators.hull(uses[value].operators);
            isWritten |= exists(uses[value].lastWriter) && isHandedOver(workload.graph->values[value]);
        }
        Location& location = schedule.locations[id] = {isWritten ? program::outputRegion : program::inputRegion};
        for (int index = operators.begin; index < operators.end; ++index) {
            location.address = std::max(location.address, roundUp(ends[{location.region, index}], storage.addressStep));
        }
        for (int index = operators.begin; index < operators.end; ++index) {
            ends[{location.region, index}] = location.address + storage.bytes;
        }
    }
}

} // namespace weir::schedule
