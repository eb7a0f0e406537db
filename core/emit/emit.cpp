#include "emit/emit.h"

#include "base/invariant.h"
#include "base/large_blob.h"
#include "emit/notes.h"
#include "emit/stream_builder.h"
#include "formats/formats.h"
#include "npu/payload.h"
#include "npu/timing.h"
#include "schedule/accesses.h"

namespace weir::emit {
namespace {

using namespace schedule;

/// The runtime gives CPU operators work buffers on top of planned state, unless scratch is live to the inference's end.
void guardState(program::Program& program, const Workload& workload)
{
    const std::vector<int>& entryPoints = workload.graph->entryPoints;
    const auto end = std::ranges::find_if(program.segments, [&](const program::Segment& segment) {
        return segment.subgraph > 0 && std::ranges::binary_search(entryPoints, segment.subgraph);
    });
    if (end != program.segments.begin() && (std::prev(end)->onCpu() || std::prev(end)->subgraph > 0)) {
        workload.npu->finishStream(*program.segments.emplace(end), {}, {});
    }
}

/// The file lists its operators subgraph after subgraph.
void numberSegments(program::Program& program)
{
    std::vector<program::Segment*> inFileOrder;
    inFileOrder.reserve(program.segments.size());
    for (program::Segment& segment : program.segments) {
        inFileOrder.push_back(&segment);
    }
    std::ranges::stable_sort(inFileOrder, {}, &program::Segment::subgraph);
    for (int index = 0; index < std::ssize(inFileOrder); ++index) {
        inFileOrder[index]->fileOperator = index;
    }
}

Streams streamsOf(const Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    ConstantParts parts;
    ConstantPool constants(schedule, parts);
    program::Program program = {.accelerator = workload.settings.target.accelerator,
                                .arenaBytes = schedule.arenaBytes,
                                .cacheBytes = schedule.cacheBytes,
                                .separateIo = workload.settings.deployment.separateIo};
    const auto isOnCpu = [&](const ScheduleStep& step) { return workload.nodes[step.node].kind == NodeKind::Cpu; };
    bool usesNpu = false;
    for (auto first = schedule.steps.begin(); first != schedule.steps.end();) {
        const graph::Operation& operation = workload.graph->operations[workload.nodes[first->node].operation];
        if (isOnCpu(*first) && std::get<graph::CpuCall>(operation.work).isBoundary) {
            ++first;
            continue;
        }
        program::Segment& segment = program.segments.emplace_back();
        segment.subgraph = operation.subgraph;
        if (isOnCpu(*first)) {
            segment.cpuOperator = operation.operators.front();
            ++first;
        } else {
            const auto last = std::find_if(first, schedule.steps.end(), isOnCpu);
            buildStream(schedule, {first, last}, constants, segment);
            usesNpu = true;
            first = last;
        }
    }
    if (usesNpu && std::ranges::any_of(workload.storages, &Storage::isState)) {
        guardState(program, workload);
    }
    numberSegments(program);
    return {std::move(program), std::move(parts)};
}

/// Tells the runtime which of the file's tensors each NPU operator reads and makes.
void listOperands(const Workload& workload, program::Program& program)
{
    const graph::Graph& graph = *workload.graph;
    std::map<graph::ValueId, std::size_t> lastWriter;
    std::set<std::pair<std::size_t, graph::ValueId>> reads;
    for (std::size_t index = 0; index < program.segments.size(); ++index) {
        std::set<int> nodes;
        for (const program::Command& command : program.segments[index].commands) {
            nodes.insert(workload.nodeOf(command.note.operation));
        }
        for (const int node : nodes) {
            const graph::Operation& operation = graph.operations[workload.nodes[node].operation];
            for (const graph::ValueId value : valuesRead(graph, operation)) {
                reads.emplace(index, value);
            }
            for (const graph::ValueId value : valuesWritten(operation)) {
                if (graph.values[value].isState) {
                    reads.emplace(index, value);
                } else {
                    lastWriter[value] = index;
                }
            }
        }
    }
    for (const auto& [index, value] : reads) {
        const auto writer = lastWriter.find(value);
        if (exists(graph.values[value].exposedAs) && (writer == lastWriter.end() || writer->second < index)) {
            program.segments[index].inputs.push_back(graph.values[value].exposedAs);
        }
    }
    for (const auto& [value, index] : lastWriter) {
        if (exists(graph.values[value].exposedAs)) {
            program.segments[index].outputs.push_back(graph.values[value].exposedAs);
        }
    }
}

program::Program completed(Streams streams, const Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    program::Program program = std::move(streams.program);
    const SharedBlob bytes = share(streams.constants.bytes());
    bool usesNpu = false;
    for (program::Segment& segment : program.segments) {
        segment.constants = segment.onCpu() ? nullptr : bytes;
        usesNpu |= !segment.onCpu();
    }
    listOperands(workload, program);
    for (const graph::ValueId id : workload.graph->values.ids()) {
        // With no scratch to protect it, state is safer left to the runtime.
        const graph::Value& value = workload.graph->values[id];
        if (exists(value.exposedAs) && !value.constant && (usesNpu || !value.isState)) {
            const Bytes offset = program.offsets[value.exposedAs] = schedule.locations[workload.storageOf[id]].address;
            ensure(offset % workload.settings.deployment.tensorAlignment == 0, "a tensor is not aligned as was asked");
        }
    }
    program.notes = notesOf(schedule);
    return program;
}

ProgramCost costOf(const Streams& streams, const Schedule& schedule)
{
    const auto& [program, constants] = streams;
    ProgramCost cost = {npu::estimateTiming(program, schedule.workload->settings.target).total, constants.size()};
    for (const program::Segment& segment : program.segments) {
        cost.streamBytes += std::ssize(segment.words) * static_cast<Bytes>(sizeof(std::uint32_t));
        cost.fitsDriver &= segment.words.size() < npu::maximumStreamWords;
    }
    return cost;
}

} // namespace

program::Program emitProgram(const Schedule& schedule)
{
    return completed(streamsOf(schedule), schedule);
}

ProgramCost measureSchedule(const Schedule& schedule)
{
    return costOf(streamsOf(schedule), schedule);
}

ProgramCost Emitter::measure(const Schedule& schedule)
{
    constexpr std::size_t fewestStepsToKeep = 8000;
    if (schedule.steps.size() < fewestStepsToKeep) {
        return measureSchedule(schedule);
    }
    (void)take(0); // Its memory is free for the next.
    Streams streams = streamsOf(schedule);
    ProgramCost cost = costOf(streams, schedule);
    const std::scoped_lock lock(m_mutex);
    m_last = std::move(streams);
    cost.serial = ++m_serial;
    return cost;
}

program::Program Emitter::programOf(const MeasuredSchedule& measured)
{
    std::optional<Streams> streams = take(measured.cost.serial);
    releaseFreePagesFor(measured.schedule.steps.size() * sizeof(program::Command));
    return completed(streams ? std::move(*streams) : streamsOf(measured.schedule), measured.schedule);
}

std::optional<Streams> Emitter::take(std::int64_t serial)
{
    const std::scoped_lock lock(m_mutex);
    std::optional<Streams> last = std::exchange(m_last, std::nullopt);
    return serial == m_serial ? std::move(last) : std::nullopt;
}

Result<Blob> writeProgram(const Model& source, const graph::Graph& graph, const program::Program& program, bool cop2)
{
    formats::Package package = {.arenaBytes = program.arenaBytes,
                                .fastBytes = program.cacheBytes,
                                .offsets = program.offsets,
                                .folded = graph.folded,
                                .separateIo = program.separateIo};
    const auto payloadOf = [&](const std::vector<std::uint32_t>& words) {
        return cop2 || program.separateIo
                   ? npu::cop2PayloadOf(words, program.accelerator, program.cacheBytes, program.separateIo)
                   : npu::payloadOf(words, program.accelerator);
    };
    for (const program::Segment& segment : program.segments) {
        package.steps.push_back({segment.cpuOperator, segment.onCpu() ? nullptr : share(payloadOf(segment.words)),
                                 segment.inputs, segment.outputs, segment.constants, segment.subgraph});
    }
    return formats::writePackage(source, package);
}

} // namespace weir::emit
