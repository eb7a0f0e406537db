#include "match/renumber.h"

#include <algorithm>

namespace weir::match {
namespace {

class Renumberer {
public:
    Renumberer(const Model& compiled, const Model& source, const Ties& ties)
        : m_compiled(compiled), m_source(source), m_ties(ties), m_result{.model = source}
    {
    }

    Renumbered run(const program::Program& program, const analyse::Analysis& analysis)
    {
        m_result.program = program;
        renumberEnds();
        for (program::Segment& segment : m_result.program.segments) {
            renumberTensors(segment.inputs);
            renumberTensors(segment.outputs);
            segment.cpuOperator = segment.onCpu() ? cpuOperatorFor(segment.cpuOperator) : none<OperatorId>;
        }
        m_result.program.offsets.clear();
        for (const auto& [tensor, offset] : program.offsets) {
            m_result.program.offsets[tensorFor(tensor)] = offset;
        }
        addNotes(analysis);

        Model& model = m_result.model;
        if (!model.furtherSubgraphs.empty()) {
            Subgraph& last = model.furtherSubgraphs.back();
            last.tensors.count = model.tensors.count() - last.tensors.first;
            last.operators.count = model.operators.count() - last.operators.first;
        }
        return std::move(m_result);
    }

private:
    TensorId tensorFor(TensorId own)
    {
        if (!exists(own)) {
            return own;
        }
        const auto [entry, isNew] = m_tensors.try_emplace(own);
        if (isNew) {
            const auto tie = m_ties.tensors.find(own);
            if (tie != m_ties.tensors.end() && m_taken.insert(tie->second).second) {
                entry->second = tie->second;
                m_result.model.tensors[tie->second] = m_compiled.tensors[own];
            } else {
                entry->second = m_result.model.tensors.add(m_compiled.tensors[own]);
            }
        }
        return entry->second;
    }

    void renumberTensors(std::vector<TensorId>& ids)
    {
        std::ranges::transform(ids, ids.begin(), [this](TensorId id) { return tensorFor(id); });
    }

    void renumberEnds()
    {
        Model& model = m_result.model;
        for (int index = 0; index < model.subgraphCount(); ++index) {
            Subgraph own = m_compiled.subgraph(index);
            renumberTensors(own.inputs);
            renumberTensors(own.outputs);
            (index == 0 ? model.inputs : model.furtherSubgraphs[index - 1].inputs) = own.inputs;
            (index == 0 ? model.outputs : model.furtherSubgraphs[index - 1].outputs) = own.outputs;
        }
        model.signatureKey = m_compiled.signatureKey;
    }

    OperatorId cpuOperatorFor(OperatorId own)
    {
        Operator op = m_compiled.operators[own];
        renumberTensors(op.inputs);
        renumberTensors(op.outputs);
        renumberTensors(op.intermediates);
        const auto tie = m_ties.cpuOperators.find(own);
        if (tie == m_ties.cpuOperators.end()) {
            return m_result.model.operators.add(std::move(op));
        }
        m_result.model.operators[tie->second] = std::move(op);
        return tie->second;
    }

    OperatorId unmatchedOperator()
    {
        if (!exists(m_result.unmatched)) {
            m_result.unmatched = m_result.model.operators.add({.code = OpCode::Custom, .customCode = "unmatched"});
        }
        return m_result.unmatched;
    }

    void addNotes(const analyse::Analysis& analysis)
    {
        program::Notes& notes = m_result.program.notes.emplace();
        notes.cascades.assign(analysis.cascades.begin(), analysis.cascades.end());
        notes.operations.assign(analysis.operations.begin(), analysis.operations.end());
        notes.buffers.assign(analysis.buffers.begin(), analysis.buffers.end());
        for (const program::OperationId id : notes.operations.ids()) {
            notes.operations[id].operators =
                m_ties.operations[id].empty() ? std::vector{unmatchedOperator()} : m_ties.operations[id];
        }
        for (program::BufferNote& buffer : notes.buffers) {
            renumberTensors(buffer.tensors);
        }
        for (const analyse::Step& step : analysis.steps) {
            if (step.kind != analyse::StepKind::Cpu) {
                m_result.program.segments[step.segment].commands[step.command].note = step.note;
            }
        }
        nameOutputs(notes, analysis);
    }

    /// A buffer that one layer writes and another reads holds the first one's output.
    void nameOutputs(program::Notes& notes, const analyse::Analysis& analysis) const
    {
        IdVector<program::BufferId, std::set<OperatorId>> readers(notes.buffers.size());
        for (const program::OperationId id : notes.operations.ids()) {
            for (const program::BufferId input : analysis.operations[id].inputs) {
                readers[input].insert(notes.operations[id].operators.front());
            }
        }
        for (const program::OperationId id : notes.operations.ids()) {
            const program::BufferId output = analysis.operations[id].output;
            if (!exists(output) || m_ties.operations[id].empty()) {
                continue;
            }
            const std::vector<OperatorId>& operators = m_ties.operations[id];
            std::vector<TensorId>& tensors = notes.buffers[output].tensors;
            for (const TensorId tensor : m_source.operators[std::ranges::max(operators)].outputs) {
                if (readers[output] != std::set{operators.front()} && !m_taken.contains(tensor) &&
                    std::ranges::find(tensors, tensor) == tensors.end()) {
                    tensors.push_back(tensor);
                }
            }
        }
    }

    const Model& m_compiled;
    const Model& m_source;
    const Ties& m_ties;
    Renumbered m_result;
    std::map<TensorId, TensorId> m_tensors; ///< From the file's to the result's.
    std::set<TensorId> m_taken;             ///< Those of the source that stand for one of the file's.
};

} // namespace

Renumbered renumber(const Model& compiled, const program::Program& program, const analyse::Analysis& analysis,
                    const Model& source, const Ties& ties)
{
    return Renumberer(compiled, source, ties).run(program, analysis);
}

} // namespace weir::match
