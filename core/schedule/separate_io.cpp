#include "schedule/separate_io.h"

#include "isa/program.h"
#include "schedule/accesses.h"

#include <algorithm>
#include <utility>

namespace weir::schedule {
namespace {

/// NPU operators are numbered by the CPU operators before them.
struct NpuUses {
    Range operators;
    lower::OperationId lastWriter = none<lower::OperationId>;
};

IdVector<lower::ValueId, NpuUses> npuUsesOf(const lower::Graph& graph)
{
    IdVector<lower::ValueId, NpuUses> uses(graph.values.size());
    int cpuOperators = 0;
    for (const lower::OperationId id : graph.operations.ids()) {
        const lower::Operation& operation = graph.operations[id];
        if (std::holds_alternative<lower::CpuCall>(operation.work)) {
            ++cpuOperators;
            continue;
        }
        for (const auto& values : {valuesRead(graph, operation), valuesWritten(operation)}) {
            for (const lower::ValueId value : values) {
                uses[value].operators = uses[value].operators.hull({cpuOperators, cpuOperators + 1});
            }
        }
        for (const lower::ValueId value : valuesWritten(operation)) {
            uses[value].lastWriter = id;
        }
    }
    return uses;
}

} // namespace

std::shared_ptr<const lower::Graph> withStagedOutputs(const lower::Graph& original,
                                                      const std::vector<lower::OperationId>& order)
{
    auto graph = std::make_shared<lower::Graph>(original);
    std::ranges::transform(order, graph->operations.begin(),
                           [&](lower::OperationId id) { return original.operations[id]; });
    const IdVector<lower::ValueId, NpuUses> uses = npuUsesOf(*graph);
    const auto operations = std::exchange(graph->operations, {});
    std::map<lower::ValueId, lower::ValueId> copies;
    for (const lower::OperationId id : operations.ids()) {
        const lower::Operation& operation = operations[id];
        if (auto* call = std::get_if<lower::CpuCall>(&graph->operations.emplace_back(operation).work)) {
            for (lower::ValueId& input : call->inputs) {
                input = copies.contains(input) ? copies[input] : input;
            }
        }
        for (const lower::ValueId value : valuesWritten(operation)) {
            if (isHandedOver(original.values[value]) && uses[value].lastWriter == id &&
                uses[value].operators.size() > 1) {
                copies[value] = graph->values.add(original.values[value]);
                graph->values[value].exposedAs = none<TensorId>;
                graph->values[value].isOutput = false;
                graph->operations.add({lower::Copy{value, copies[value]}, operation.operators});
            }
        }
    }
    return graph;
}

void locateSeparateStorages(Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    const IdVector<lower::ValueId, NpuUses> uses = npuUsesOf(*workload.graph);
    std::map<std::pair<int, int>, Bytes> ends; // By region and operator.
    for (const StorageId id : workload.storages.ids()) {
        const Storage& storage = workload.storages[id];
        if (!storage.isSeparate) {
            continue;
        }
        // The application fills every input, even one that nothing reads.
        Range operators = storage.isInput ? Range{0, 1} : Range{};
        bool isWritten = false;
        for (const lower::ValueId value : storage.values) {
            operators = operators.hull(uses[value].operators);
            isWritten |= exists(uses[value].lastWriter) && isHandedOver(workload.graph->values[value]);
        }
        Location& location = schedule.locations[id] = {isWritten ? isa::outputRegion : isa::inputRegion};
        for (int index = operators.begin; index < operators.end; ++index) {
            location.address = std::max(location.address, roundUp(ends[{location.region, index}], storage.addressStep));
        }
        for (int index = operators.begin; index < operators.end; ++index) {
            ends[{location.region, index}] = location.address + storage.bytes;
        }
    }
}

} // namespace weir::schedule
