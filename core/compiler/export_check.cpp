#include "compiler/export_check.h"

#include "base/invariant.h"
#include "formats/formats.h"

namespace weir {
namespace {

using verify::ContentId;

class ExpectedAccessesBuilder {
public:
    ExpectedAccessesBuilder(const Model& source, const schedule::Schedule& schedule, const program::Program& program)
        : m_source(source), m_schedule(schedule), m_workload(*schedule.workload), m_graph(*m_workload.graph),
          m_program(program), m_ofValue(m_graph.values.size(), none<ContentId>),
          m_ofTensor(source.tensors.size(), none<ContentId>)
    {
    }

    verify::ExpectedAccesses build()
    {
        addContents();
        m_expected.operations.reserve(m_workload.nodes.size());
        for (const schedule::Node& node : m_workload.nodes) {
            const graph::Operation& operation = m_graph.operations[node.operation];
            m_expected.operations.push_back(operationOf(operation));
            for (const graph::Operation& link : operation.links) {
                m_expected.operations.push_back(operationOf(link));
            }
        }
        m_expected.segments.resize(m_program.segments.size());
        for (const program::Segment& segment : m_program.segments) {
            m_expected.segments[segment.fileOperator] = segmentOf(segment);
        }
        for (int index = 0; index < m_source.subgraphCount(); ++index) {
            const Subgraph subgraph = m_source.subgraph(index);
            m_expected.subgraphs.push_back({contentsOf(subgraph.inputs), contentsOf(subgraph.outputs)});
        }
        return std::move(m_expected);
    }

private:
    void addContents()
    {
        for (const graph::ValueId id : m_graph.values.ids()) {
            const graph::Value& value = m_graph.values[id];
            verify::Content content{.bytes = value.bytes, .isState = value.isState};
            if (const schedule::StorageId storage = m_workload.storageOf[id]; exists(storage)) {
                content.layout = m_workload.storages[storage].layout;
                content.width = m_workload.storages[storage].shape.width;
                content.depth = m_workload.storages[storage].shape.depth;
            }
            const ContentId added = m_expected.contents.add(content);
            m_ofValue[id] = value.constant ? none<ContentId> : added;
        }
        // A copy without a command is its source under another name, unless that can change.
        for (const schedule::Node& node : m_workload.nodes) {
            const auto* copy = std::get_if<graph::Copy>(&m_graph.operations[node.operation].work);
            if (copy != nullptr && node.kind == schedule::NodeKind::Nop && !m_graph.values[copy->source].isState) {
                m_ofValue[copy->destination] = m_ofValue[copy->source];
            }
        }
        for (const graph::ValueId id : m_graph.values.ids()) {
            if (const TensorId tensor = m_graph.values[id].exposedAs; exists(tensor)) {
                m_ofTensor[tensor] = m_ofValue[id];
            }
        }
    }

    [[nodiscard]] std::vector<ContentId> contentsOf(const std::vector<TensorId>& tensors) const
    {
        std::vector<ContentId> contents;
        contents.reserve(tensors.size());
        for (const TensorId id : tensors) {
            contents.push_back(exists(id) ? m_ofTensor[id] : none<ContentId>);
        }
        return contents;
    }

    /// An axis of size 1 gets no stride, so that it broadcasts.
    [[nodiscard]] verify::ContentView elementsOf(const graph::View& view) const
    {
        return {exists(view.value) ? m_ofValue[view.value] : none<ContentId>, view.offset,
                view.size.height > 1 ? view.strideY : 0, view.size.width > 1 ? view.strideX : 0,
                view.strideC != 0 ? std::optional(view.strideC) : std::nullopt};
    }

    [[nodiscard]] verify::ExpectedOperation operationOf(const graph::Operation& operation) const
    {
        if (const auto* compute = std::get_if<graph::Compute>(&operation.work)) {
            const graph::View second = compute->inputs.size() > 1 ? compute->inputs[1] : graph::View{};
            return {elementsOf(compute->input()), elementsOf(second), elementsOf(compute->output), compute->window,
                    compute->table};
        }
        const auto* copy = std::get_if<graph::Copy>(&operation.work);
        if (copy != nullptr && copy->lookup) {
            const auto [indices, planes, tableRows, resultRows, rowBytes] = *copy->lookup;
            return {{m_ofValue[copy->source], 0, tableRows * rowBytes, rowBytes},
                    {m_ofValue[indices], 0, Bytes{sizeof(std::int32_t)} * resultRows},
                    {m_ofValue[copy->destination], 0, resultRows * rowBytes, rowBytes}};
        }
        if (copy != nullptr) {
            return {.input = {m_ofValue[copy->source]}, .output = {m_ofValue[copy->destination]}};
        }
        return {};
    }

    [[nodiscard]] const schedule::WeightLoad& loadOf(program::BufferId buffer) const
    {
        return m_schedule.loads[indexOf(buffer) - m_workload.storages.count()];
    }

    ContentId weightsOf(const program::CommandNote& note)
    {
        const schedule::ScheduledNode& node = m_schedule.nodes[m_workload.nodeOf(note.operation)];
        Range slice = note.channels;
        // A kernel in phases makes one block, so it may read only a part of what was loaded.
        if (node.setup.phases.takesApart() && exists(note.weights)) {
            slice = slice.hull(loadOf(note.weights).channels);
        }
        const auto [entry, isNew] = m_ofWeights.try_emplace({node.encoding.get(), slice});
        if (isNew) {
            entry->second = m_expected.contents.add({});
        }
        return entry->second;
    }

    verify::ExpectedCommand commandOf(const program::CommandNote& note)
    {
        const int position = m_workload.nodeOf(note.operation);
        const schedule::Node& node = m_workload.nodes[position];
        const bool axesSwapped = node.axesSwapped;
        verify::ExpectedCommand command = {
            .operation = indexOf(note.operation),
            .row = axesSwapped ? 0 : note.outputRows.begin,
            .column = axesSwapped ? note.outputRows.begin : note.firstColumn,
            .channel = note.channels.begin,
            .isTransposed = axesSwapped != (m_schedule.nodes[position].emittedAsRow || node.isMatrixProduct())};
        command.steps = m_schedule.nodes[position].setup.phases;
        command.phase = program::phaseNumbered(note.phase, node.window, command.steps);
        command.swapsInputs = node.compute != nullptr && m_workload.npu->capabilities().hasSymmetricOperands &&
                              node.member(command.operation - node.number).arithmetic.reversesOperands;
        if (exists(note.weights) || note.purpose == program::DmaPurpose::Weights) {
            command.weights = weightsOf(note);
        }
        if (note.purpose == program::DmaPurpose::Weights) {
            command.weightsBefore = loadOf(note.output.buffer).bytesBefore;
        }
        if (exists(note.weights)) {
            command.weightsAddress = m_program.notes.value().buffers[note.weights].bytes.begin;
        }
        return command;
    }

    verify::ExpectedSegment segmentOf(const program::Segment& segment)
    {
        if (segment.onCpu()) {
            const Operator& op = m_source.operators[segment.cpuOperator];
            return {contentsOf(op.inputs), contentsOf(op.outputs)};
        }
        verify::ExpectedSegment expected = {contentsOf(segment.inputs), contentsOf(segment.outputs)};
        expected.commands.reserve(segment.commands.size());
        for (const program::Command& command : segment.commands) {
            if (std::holds_alternative<program::Kernel>(command.action) ||
                std::holds_alternative<program::Dma>(command.action)) {
                expected.commands.push_back(commandOf(command.note));
            }
        }
        return expected;
    }

    const Model& m_source;
    const schedule::Schedule& m_schedule;
    const schedule::Workload& m_workload;
    const graph::Graph& m_graph;
    const program::Program& m_program;
    IdVector<graph::ValueId, ContentId> m_ofValue;
    IdVector<TensorId, ContentId> m_ofTensor;
    std::map<std::pair<const weights::Encoding*, Range>, ContentId> m_ofWeights;
    verify::ExpectedAccesses m_expected;
};

SharedBlob constantsOf(const program::Program& program)
{
    for (const program::Segment& segment : program.segments) {
        if (segment.constants) {
            return segment.constants;
        }
    }
    return nullptr;
}

} // namespace

verify::ExpectedAccesses expectedAccessesOf(const Model& source, const schedule::Schedule& schedule,
                                            const program::Program& program)
{
    return ExpectedAccessesBuilder(source, schedule, program).build();
}

verify::Findings checkExport(const SharedBlob& file, const program::Program& program,
                             const verify::ExpectedAccesses& expected, const Task& task)
{
    const Result<Model> written = formats::readModelSharing(file, constantsOf(program));
    if (!written) {
        breakInvariant("the compiled file cannot be read back: " + written.error().message);
    }
    Result<verify::Findings> findings = verify::checkStreamsAndDataflow(*written, expected, task);
    if (!findings) {
        breakInvariant("the compiled file cannot be checked: " + findings.error().message);
    }
    if (!findings->violations.empty()) {
        const verify::Violation& first = findings->violations.front();
        breakInvariant(fmt::format("the compiled file breaks the rule {} at word {} of operator {}: {}", first.rule,
                                   first.word, first.segment, first.detail));
    }
    return std::move(*findings);
}

} // namespace weir
