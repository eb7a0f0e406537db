#include "emit/notes.h"

#include <algorithm>

namespace weir::emit {
namespace {

using namespace schedule;

OperatorId ownerOf(const Workload& workload, int node)
{
    if (node < 0 || node >= workload.nodeCount()) {
        return none<OperatorId>;
    }
    const std::vector<OperatorId>& operators = workload.graph->operations[workload.nodes[node].operation].operators;
    return operators.empty() ? none<OperatorId> : operators.front();
}

program::BufferKind kindOf(const Storage& storage, const Location& location)
{
    if (storage.isState) {
        return program::BufferKind::State;
    }
    if (storage.isInput || storage.isOutput) {
        return storage.isInput ? program::BufferKind::ModelInput : program::BufferKind::ModelOutput;
    }
    return location.slots > 0 ? program::BufferKind::Rolling : program::BufferKind::FeatureMap;
}

program::BufferNote noteOf(const Workload& workload, const Storage& storage, const Location& location)
{
    const int slots = location.slots > 0 ? location.slots : storage.shape.height;
    program::BufferNote note = {
        .kind = kindOf(storage, location),
        .region = location.region,
        .bytes = {location.address, location.address + roundUp(slots * storage.rowBytes, alignment)},
        .payloadBytes = storage.payloadBytes / storage.shape.height * slots,
        .layout = storage.layout,
        .shape = storage.shape,
        .slots = slots,
        .rowBytes = storage.rowBytes,
        .owner = ownerOf(workload, storage.liveRange.begin),
        .holdsInput = storage.isInput || storage.isState,
        .holdsOutput = storage.isOutput || storage.isState};
    for (const graph::ValueId id : storage.values) {
        const graph::Value& value = workload.graph->values[id];
        std::vector<TensorId> tensors = value.tensors;
        tensors.push_back(value.exposedAs);
        for (const TensorId tensor : tensors) {
            if (exists(tensor) && std::find(note.tensors.begin(), note.tensors.end(), tensor) == note.tensors.end()) {
                note.tensors.push_back(tensor);
            }
        }
    }
    return note;
}

void noteOperations(const Schedule& schedule, program::Notes& notes)
{
    const Workload& workload = *schedule.workload;
    std::vector<program::OperationNote> ofNodes(workload.nodes.size(), {.stripeRows = 1});
    std::vector<int> kernels(workload.nodes.size());
    std::vector<int> stripes(workload.nodes.size());
    for (const ScheduleStep& step : schedule.steps) {
        if (!step.startsLoad) {
            program::OperationNote& note = ofNodes[step.node];
            note.stripeRows = std::max(note.stripeRows, step.box.rows.size());
            note.stripes = stripes[step.node] += step.box.channels.begin == 0 ? 1 : 0;
            note.depthSlices = ceilDiv(++kernels[step.node], note.stripes);
        }
    }
    for (int position = 0; position < workload.nodeCount(); ++position) {
        const Node& node = workload.nodes[position];
        const graph::Operation& operation = workload.graph->operations[node.operation];
        for (int member = 0; member < node.memberCount(); ++member) {
            program::OperationNote& note = notes.operations.emplace_back(ofNodes[position]);
            note.operators = (member == 0 ? operation : operation.links[member - 1]).operators;
            note.size = node.output.view.size;
        }
    }
}

} // namespace

program::Notes notesOf(const Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    program::Notes notes;
    for (const StorageId storage : workload.storages.ids()) {
        notes.buffers.add(noteOf(workload, workload.storages[storage], schedule.locations[storage]));
    }
    for (const WeightLoad& load : schedule.loads) {
        notes.buffers.add({.kind = program::BufferKind::Weights,
                           .region = workload.fastRegion(),
                           .bytes = load.bytes,
                           .payloadBytes = load.bytes.size(),
                           .shape = {1, 1, load.channels.size()},
                           .rowBytes = load.bytes.size(),
                           .owner = ownerOf(workload, load.node)});
    }
    noteOperations(schedule, notes);
    for (const CascadeSummary& cascade : schedule.cascades) {
        const program::CascadeId id = notes.cascades.add(
            {{}, cascade.bottomUp, cascade.lastNodeFirst, cascade.bytesSaved, cascade.cyclesAdded, cascade.endReason});
        const Node& last = workload.nodes[cascade.nodes.end - 1];
        for (int number = workload.nodes[cascade.nodes.begin].number; number < last.number + last.memberCount();
             ++number) {
            notes.cascades[id].operations.push_back(program::OperationId{number});
            notes.operations[program::OperationId{number}].cascade = id;
        }
    }
    return notes;
}

} // namespace weir::emit
